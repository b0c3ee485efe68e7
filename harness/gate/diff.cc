#include "harness/gate/diff.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "harness/gate/severity.h"
#include "harness/gate/verdict.h"
#include "reports/failure_groups.h"
#include "reports/tally.h"
#include "reports/wording.h"

namespace conform {
namespace {

struct Difference {
  Change change;
  std::string detail;
};

bool passes(const Result* result) { return result != nullptr && has_passed(*result); }

bool fails(const Result* result) { return result != nullptr && has_failed(*result); }

bool was_judged(const Result* result) { return passes(result) || fails(result); }

bool is_inconclusive(const Result* result) {
  return result != nullptr && result->status == Status::inconclusive;
}

bool ran(const Result* result) { return was_judged(result) || is_inconclusive(result); }

std::string what_it_did(const Result* result) {
  if (result == nullptr) return "was not run";
  if (was_judged(result)) return passes(result) ? "passed" : "failed";
  return fmt::format("was {}", name_of(result->status));
}

std::string_view kind_of(const Result& failure) {
  return label_of(failure.kind.value_or(FailureKind::error));
}

std::string what_is_wrong(const Result& failure) {
  return fmt::format("{}: {}", kind_of(failure), failure.cause.empty() ? failure.message : failure.cause);
}

// Either may be null, but not both. Two passes are for compare_passes.
std::optional<Difference> compare_outcomes(const Result* before, const Result* after) {
  if (is_inconclusive(after)) {
    if (is_inconclusive(before)) return std::nullopt;
    return Difference{Change::now_inconclusive,
                      fmt::format("{}, and now: {}", what_it_did(before), after->message)};
  }
  if (!ran(after)) {
    if (!ran(before)) return std::nullopt;
    if (after == nullptr) return Difference{Change::no_longer_run, what_it_did(before)};
    return Difference{Change::no_longer_supported, after->message};
  }
  if (!was_judged(before)) {
    if (fails(after)) return Difference{Change::new_failure, what_is_wrong(*after)};
    return Difference{Change::new_pass, what_it_did(before)};
  }
  if (passes(before)) return Difference{Change::broke, what_is_wrong(*after)};
  if (passes(after)) return Difference{Change::fixed, fmt::format("used to fail ({})", kind_of(*before))};
  if (before->kind == after->kind) return std::nullopt;
  return Difference{Change::fails_differently, fmt::format("used to fail with '{}', and now: {}",
                                                           kind_of(*before), what_is_wrong(*after))};
}

// Both had the same inputs, and were judged by the same rule.
std::optional<Difference> compare_passes(const Result& before, const Result& after, double margin) {
  if (after.elements_compared < before.elements_compared) {
    return Difference{Change::less_checked, fmt::format("{} compared before, and {} now",
                                                        counted(before.elements_compared, "element"),
                                                        with_commas(after.elements_compared))};
  }
  // A wider bound lowers error/bound, which would else read as better accuracy.
  if (before.sharpness && after.sharpness && *after.sharpness > 2 * *before.sharpness) {
    return Difference{Change::less_checked,
                      fmt::format("before, it {}; now it {}", sharpness_text(*before.sharpness),
                                  sharpness_text(*after.sharpness))};
  }
  if (!before.budget_used || !after.budget_used) return std::nullopt;
  const auto [less, more] = std::minmax(*before.budget_used, *after.budget_used);
  if (!(more >= 2 * less && more - less > margin)) return std::nullopt;
  return Difference{*after.budget_used == more ? Change::less_accurate : Change::more_accurate,
                    fmt::format("worst error/bound was {}, now {}", ratio_text(*before.budget_used),
                                ratio_text(*after.budget_used))};
}

// Likewise, and they are of one kind.
std::optional<Difference> compare_failures(const Result& before, const Result& after) {
  const Severity was = severity_of(before);
  const Severity is = severity_of(after);
  if (const std::vector<std::string> outputs = worse_outputs(was, is); !outputs.empty())
    return Difference{Change::fails_worse, contrast_outputs(was, is, outputs)};
  if (const std::vector<std::string> outputs = worse_outputs(is, was); !outputs.empty())
    return Difference{Change::fails_less, contrast_outputs(was, is, outputs)};
  return std::nullopt;
}

// Then only their accuracy can differ.
bool have_one_outcome(const Result* before, const Result* after) {
  if (passes(before) && passes(after)) return true;
  return fails(before) && fails(after) && before->kind == after->kind && is_about_elements(after->kind);
}

std::string shard_text(const Run& run) {
  return run.shard ? fmt::format("shard {}/{}", run.shard->index, run.shard->count) : "a whole run";
}

void compare_settings(const Run& before, const Run& after, Diff& diff) {
  const auto warn = [&](bool needed, std::string text) {
    if (needed) diff.warnings.push_back(std::move(text));
  };
  warn(before.seed != after.seed,
       fmt::format("The seeds differ ({} and {}), so the inputs do, and accuracy is not compared.",
                   before.seed, after.seed));
  warn(before.tolerances != after.tolerances,
       fmt::format("The tolerances differ ({} and {}), so accuracy is not compared.", before.tolerance,
                   after.tolerance));
  warn(before.suite_hash != after.suite_hash,
       "The suites differ: cases were added, removed or edited, or others were selected.");
  warn(shard_text(before) != shard_text(after),
       fmt::format("The old run is {}, and the new one {}.", shard_text(before), shard_text(after)));
  warn(before.guard_bytes != after.guard_bytes || before.single_call != after.single_call ||
           before.deterministic != after.deterministic || before.timeout_seconds != after.timeout_seconds,
       "The runs differ in --guard-bytes, --single-call, --deterministic or --timeout.");
  warn(before.conform_version != after.conform_version,
       fmt::format("The runs are from conform {} and {}.", before.conform_version, after.conform_version));
  warn(!is_complete(before), "The old run is incomplete.");
}

void compare_backends(const BackendInfo& before, const BackendInfo& after, Diff& diff) {
  if (before.label != after.label)
    diff.notes.push_back(fmt::format("{} is compared with {}.", after.label, before.label));
  const auto mention = [&](std::string_view what, const std::string& was, const std::string& is) {
    if (was != is)
      diff.notes.push_back(fmt::format("The {} of {} was '{}', and is '{}'.", what, after.label, was, is));
  };
  mention("version", before.version, after.version);
  mention("device", before.device, after.device);
  mention("driver or runtime", before.driver, after.driver);
}

// Each old result with the new one of its case and backend, and then the new ones that are left.
std::vector<std::pair<const Result*, const Result*>> pair_results(const Run& before, const Run& after,
                                                                  bool by_label) {
  const auto key_of = [by_label](const Result& result) {
    return std::pair<std::string_view, std::string_view>(result.case_id,
                                                         by_label ? result.backend : std::string_view());
  };
  std::vector<std::pair<const Result*, const Result*>> pairs;
  std::map<std::pair<std::string_view, std::string_view>, size_t> places;
  for (const Result& result : before.results) {
    places.emplace(key_of(result), pairs.size());
    pairs.emplace_back(&result, nullptr);
  }
  for (const Result& result : after.results) {
    const auto place = places.find(key_of(result));
    if (place == places.end()) {
      pairs.emplace_back(nullptr, &result);
    } else {
      pairs[place->second].second = &result;
    }
  }
  return pairs;
}

std::string why_none_is_in_both(const Run& before, const Run& after) {
  const bool has_inconclusive =
      tally_of(before)[Status::inconclusive] + tally_of(after)[Status::inconclusive] > 0;
  return fmt::format("No case {} on the same backend in both runs.",
                     has_inconclusive ? "was conclusive" : "ran");
}

void compare_each_backend(const Run& before, const Run& after, bool by_label, Diff& diff) {
  for (const BackendInfo& was : before.backends) {
    for (const BackendInfo& is : after.backends) {
      if (!by_label || was.label == is.label) compare_backends(was, is, diff);
    }
  }
}

}  // namespace

Diff diff_runs(const Run& before, const Run& after, double margin) {
  Diff diff;
  compare_settings(before, after, diff);
  const bool by_label = before.backends.size() != 1 || after.backends.size() != 1;
  compare_each_backend(before, after, by_label, diff);

  const bool same_inputs = before.seed == after.seed;
  const bool same_rules = before.tolerances == after.tolerances;
  int64_t other_overrides = 0;
  for (const auto& [was, is] : pair_results(before, after, by_label)) {
    if (was_judged(was) && was_judged(is)) ++diff.in_both;
    std::optional<Difference> difference;
    if (!have_one_outcome(was, is)) {
      difference = compare_outcomes(was, is);
    } else if (same_inputs) {
      if (passes(is) && was->digest != is->digest) ++diff.outputs_changed;
      const bool same_override = was->tolerance_override == is->tolerance_override;
      if (same_rules && same_override)
        difference = passes(is) ? compare_passes(*was, *is, margin) : compare_failures(*was, *is);
      if (same_rules && !same_override) ++other_overrides;
    }
    if (!difference) continue;
    const Result& result = is != nullptr ? *is : *was;
    diff.changes[difference->change].push_back({result.case_id, result.backend, difference->detail});
  }

  if (other_overrides > 0) {
    diff.warnings.push_back(fmt::format("Accuracy is not compared for {} whose custom tolerance changed.",
                                        counted(other_overrides, "result")));
  }
  if (!is_complete(after)) diff.reasons.emplace_back("The new run is incomplete.");
  if (diff.in_both == 0) diff.reasons.push_back(why_none_is_in_both(before, after));
  diff.passed = diff.reasons.empty() && (diff.changes.empty() || !is_regression(diff.changes.begin()->first));
  return diff;
}

}  // namespace conform
