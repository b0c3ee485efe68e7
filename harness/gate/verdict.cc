#include "harness/gate/verdict.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/tally.h"
#include "reports/wording.h"

namespace conform {
namespace {

std::string with_full_stop(const std::string& text) { return text.ends_with('.') ? text : text + "."; }

std::string why_nothing_was_compared(const std::string& backend, const Tally& tally) {
  if (tally.total == 0) return fmt::format("No output was compared on {}: no case ran on it.", backend);
  std::vector<std::string> parts;
  const auto mention = [&](int64_t count, std::string_view what) {
    if (count > 0) parts.push_back(fmt::format("{} {}", with_commas(count), what));
  };
  for (const Status status : {Status::unsupported, Status::inconclusive})
    mention(tally[status], fmt::format("{} {}", tally[status] == 1 ? "was" : "were", label_of(status)));
  mention(tally.refusal_passes, "only checked that an invalid call is rejected");
  mention(tally.empty_passes, "had only empty outputs");
  mention(tally.passes_with_unjudged, "had no element with a single right value to check");
  mention(tally[Status::fail] + tally[Status::xfail], "failed before any comparison");
  const bool all_passed = tally.refusal_passes + tally.empty_passes == tally.total;
  return fmt::format("No output was compared on {}: of its {}, {}.{}", backend, counted(tally.total, "case"),
                     fmt::join(parts, " and "),
                     all_passed ? " A backend that computes nothing would do as well, so also select a valid "
                                  "case whose output has elements."
                                : "");
}

void add_result_reasons(const Run& run, const std::string& backend, const Tally& tally,
                        std::vector<std::string>& reasons) {
  const auto mention = [&](int64_t count, std::string_view what, std::string_view advice = "") {
    if (count > 0)
      reasons.push_back(fmt::format("{} {} on {}{}.", counted(count, "case"), what, backend, advice));
  };
  mention(tally[Status::fail], "failed");
  mention(tally[Status::xpass], "passed unexpectedly");
  mention(tally.lost_support, tally.lost_support == 1 ? "is no longer supported" : "are no longer supported");
  if (run.allow_inconclusive) return;
  const int64_t count = tally[Status::inconclusive] - tally.known_inconclusive;
  mention(count, count == 1 ? "was inconclusive" : "were inconclusive",
          ": change such cases, or pass --allow-inconclusive");
}

void add_baseline_reasons(const BaselineUse& baseline, std::vector<std::string>& reasons) {
  if (const int64_t count = std::ssize(baseline.expired); count > 0) {
    reasons.push_back(fmt::format("{} of {} {} expired.", counted(count, "entry", "entries"), baseline.path,
                                  count == 1 ? "has" : "have"));
  }
  for (const std::string& backend : baseline.unrecorded_backends) {
    reasons.push_back(
        fmt::format("{} lists supported cases only for other backends, so it cannot tell whether the "
                    "unsupported cases on {} "
                    "used to run.",
                    baseline.path, backend));
  }
}

std::map<std::string, Tally> tally_by_backend(const Run& run) {
  std::map<std::string, Tally> by_backend;
  for (const BackendInfo& backend : run.backends) by_backend.try_emplace(backend.label);
  for (const Result& result : run.results) by_backend[result.backend].add(result);
  return by_backend;
}

int64_t selected_on(const Run& run, const std::string& backend) {
  const auto info = std::ranges::find(run.backends, backend, &BackendInfo::label);
  return info == run.backends.end() ? run.cases_selected : info->cases_selected.value_or(run.cases_selected);
}

bool has_stopped(const Run& run) { return run.interrupted || !run.stopped_early.empty(); }

}  // namespace

Verdict verdict_of(const Run& run, bool is_saved) {
  Verdict verdict{.complete = is_complete(run)};
  for (size_t i = 0; i < run.results.size(); ++i) {
    if (is_unexpected(run.results[i]) || (is_new_inconclusive(run.results[i]) && !run.allow_inconclusive))
      verdict.failing_results.push_back(i);
  }
  std::vector<std::string>& reasons = verdict.reasons;
  const std::map<std::string, Tally> by_backend = tally_by_backend(run);
  if (by_backend.empty()) reasons.emplace_back("No backend was run.");
  const bool is_merged_later = is_saved && run.shard && run.shard->count > 1;
  size_t from_results = 0;
  for (const auto& [backend, tally] : by_backend) {
    const size_t before = reasons.size();
    add_result_reasons(run, backend, tally, reasons);
    from_results += reasons.size() - before;
    const auto info = std::ranges::find(run.backends, backend, &BackendInfo::label);
    if (info != run.backends.end() && !info->unavailable.empty()) {
      reasons.push_back(
          with_full_stop(fmt::format("The backend {} is unavailable: {}", backend, info->unavailable)));
      continue;
    }
    if (tally.outputs_compared == 0 && !is_merged_later)
      reasons.push_back(why_nothing_was_compared(backend, tally));
    if (const int64_t selected = selected_on(run, backend); !has_stopped(run) && tally.total < selected) {
      reasons.push_back(fmt::format("There are results for only {} of {} on {}.", with_commas(tally.total),
                                    counted(selected, "selected case"), backend));
    }
  }
  for (const BaselineUse& baseline : run.baselines) add_baseline_reasons(baseline, reasons);
  if (has_stopped(run)) {
    reasons.push_back(
        with_full_stop(fmt::format("The run {}{}{}", run.interrupted ? "was interrupted" : "stopped early",
                                   run.stopped_early.empty() ? "" : ": ", run.stopped_early)));
  }
  verdict.passed = reasons.empty();
  verdict.has_other_reasons = reasons.size() > from_results;
  return verdict;
}

bool is_complete(const Run& run) {
  return !has_stopped(run) && !has_unavailable_backend(run) &&
         std::ranges::all_of(tally_by_backend(run), [&](const auto& entry) {
           return entry.second.total >= selected_on(run, entry.first);
         });
}

bool has_unavailable_backend(const Run& run) {
  return std::ranges::any_of(run.backends, [](const BackendInfo& info) { return !info.unavailable.empty(); });
}

}  // namespace conform
