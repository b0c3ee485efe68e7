#include "reports/tally.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "reports/wording.h"

namespace conform {
namespace {

constexpr size_t kUnmatchedEntriesNamed = 5;

void add_baseline_caveats(const BaselineUse& use, const Run& run, std::vector<std::string>& caveats) {
  const auto mention = [&](const std::vector<BaselineNote>& notes, std::string_view what, size_t most) {
    if (notes.empty()) return;
    std::string text =
        fmt::format("{} of {} {}", counted(std::ssize(notes), "entry", "entries"), use.path, what);
    for (size_t i = 0; i < std::min(notes.size(), most); ++i)
      text += fmt::format("{} {} ({})", i == 0 ? ":" : ",", notes[i].text, notes[i].source);
    caveats.push_back(text + (most > 0 && notes.size() > most ? ", ..." : "."));
  };
  mention(use.expired, "expired", kUnmatchedEntriesNamed);
  mention(use.lost, "named cases that are no longer in the suite", kUnmatchedEntriesNamed);
  std::set<std::string_view> lost;
  for (const BaselineNote& note : use.lost) lost.insert(note.text);
  std::vector<BaselineNote> unmatched = use.unmatched;
  std::erase_if(unmatched, [&](const BaselineNote& note) { return lost.contains(note.text); });
  // In part of a suite, most such entries are merely for other cases.
  if (run.shard || !run.verdict.complete) {
    mention(unmatched, "matched no case in this part of the run", 0);
  } else {
    mention(unmatched, "matched no case that this run selected", kUnmatchedEntriesNamed);
  }
  if (use.newly_supported > 0) {
    caveats.push_back(
        fmt::format("{} ran that {} does not list as supported; --write-baseline updates the list.",
                    counted(use.newly_supported, "case"), use.path));
  }
}

void add_passes_without_values(const Tally& tally, const std::string& backend,
                               std::vector<std::string>& caveats) {
  std::vector<std::string> parts;
  if (tally.refusal_passes > 0)
    parts.push_back(with_commas(tally.refusal_passes) + " only rejected an invalid call");
  if (tally.empty_passes > 0) parts.push_back(with_commas(tally.empty_passes) + " had only empty outputs");
  if (parts.empty()) return;
  caveats.push_back(fmt::format("Of {} on {}, {}.",
                                counted(tally[Status::pass] + tally[Status::xpass], "pass", "passes"),
                                backend, fmt::join(parts, " and ")));
}

}  // namespace

void Tally::add(const Result& result) {
  ++total;
  ++by_status.at(static_cast<size_t>(result.status));
  if (result.status == Status::inconclusive) {
    if (!is_new_inconclusive(result)) ++known_inconclusive;
    return;
  }
  if (result.status == Status::pass && result.budget_used)
    worst_ratio = std::max(worst_ratio.value_or(0), *result.budget_used);
  if (has_outcome(result, BaselineOutcome::lost_support)) ++lost_support;
  if (has_passed(result) && result.elements_unjudged > 0) ++passes_with_unjudged;
  if (has_outcome(result, BaselineOutcome::worse)) ++worse;
  if (result.elements_compared > 0) {
    outputs_compared += result.outputs_compared;
  } else if (has_passed(result) && result.elements_unjudged == 0) {
    ++(result.outputs_compared > 0 ? empty_passes : refusal_passes);
  }
}

Tally tally_of(const Run& run) {
  Tally tally;
  for (const Result& result : run.results) tally.add(result);
  return tally;
}

Tally tally_of(const Run& run, const std::string& backend) {
  Tally tally;
  for (const Result& result : run.results) {
    if (result.backend == backend) tally.add(result);
  }
  return tally;
}

std::vector<Status> statuses_to_show(const Tally& tally) {
  std::vector<Status> statuses;
  for (const Status status : kShownStatuses) {
    if (status == Status::pass || status == Status::fail || tally[status] > 0) statuses.push_back(status);
  }
  return statuses;
}

std::string describe(const Tally& tally) {
  std::string text;
  for (const Status status : statuses_to_show(tally)) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", with_commas(tally[status]), label_of(status));
    if (status == Status::fail && tally.worse > 0)
      text += fmt::format(" ({} worse than in the baseline)", with_commas(tally.worse));
    if (status == Status::inconclusive && tally.known_inconclusive > 0)
      text += fmt::format(" ({} in the baseline)", with_commas(tally.known_inconclusive));
    if (status == Status::unsupported && tally.lost_support > 0)
      text += fmt::format(" ({} used to run)", with_commas(tally.lost_support));
  }
  return text;
}

std::string describe_least_sensitive_pass(const Run& run, const std::string& backend) {
  const Result* least = nullptr;
  for (const Result& result : run.results) {
    if (result.backend != backend || result.status != Status::pass) continue;
    if (least == nullptr || result.sharpness > least->sharpness) least = &result;
  }
  if (least == nullptr || !least->sharpness) return "";
  return least->case_id + " " + sharpness_text(*least->sharpness);
}

std::set<std::string> operators_not_taken(const Run& run, const std::string& backend) {
  std::set<std::string> declined;
  std::set<std::string> taken;
  for (const Result& result : run.results) {
    if (result.backend == backend)
      (result.status == Status::unsupported ? declined : taken).insert(result.op);
  }
  std::erase_if(declined, [&](const std::string& op) { return taken.contains(op); });
  return declined;
}

std::vector<std::string> caveats_of(const Run& run) {
  std::vector<std::string> caveats;
  const auto mention = [&](int64_t count, fmt::format_string<std::string> sentence) {
    if (count > 0) caveats.push_back(fmt::format(sentence, counted(count, "case")));
  };
  const auto count = [&](const auto& test) { return std::ranges::count_if(run.results, test); };
  for (const BackendInfo& backend : run.backends) {
    if (backend.cases_selected) {
      caveats.push_back(fmt::format("{} was given only {} of the {}.", backend.label,
                                    with_commas(*backend.cases_selected),
                                    counted(run.cases_selected, "case")));
    }
    add_passes_without_values(tally_of(run, backend.label), backend.label, caveats);
    const std::set<std::string> ops = operators_not_taken(run, backend.label);
    if (ops.empty()) continue;
    caveats.push_back(fmt::format("{} was not tested on {}, since it took none of {} cases: {}.",
                                  backend.label, counted(std::ssize(ops), "operator"),
                                  ops.size() == 1 ? "its" : "their", fmt::join(ops, ", ")));
  }
  mention(run.cases_excluded, "Filters, tags and --tier (smoke, full or huge) excluded {}.");
  int64_t varied_calls = 0;
  for (const Exclusion& exclusion : run.exclusions)
    varied_calls += std::min(exclusion.varied_calls, INT64_MAX - varied_calls);
  if (varied_calls > 0) {
    caveats.push_back(fmt::format("The variations of {} were excluded without being counted.",
                                  counted(varied_calls, "typical call")));
  }
  mention(count([](const Result& result) { return !result.tolerance_override.empty(); }),
          "{} used a custom tolerance in place of the default error bound.");
  mention(
      count([](const Result& result) { return result.plan && !result.plan->not_checked.empty(); }),
      "In {} only the values were fully checked, since the backend does not declare which kernels it fuses.");
  mention(tally_of(run).passes_with_unjudged,
          "{} passed with some elements unchecked, since those have no single right value (as after an "
          "overflow).");
  mention(count([](const Result& result) { return has_passed(result) && !result.remarks.empty(); }),
          "{} passed with a warning, which --html and --json show.");
  mention(count([](const Result& result) { return has_outcome(result, BaselineOutcome::allowed_pass); }),
          "{} that the baseline lists with may_pass passed.");
  if (run.allow_inconclusive)
    mention(count(is_new_inconclusive), "--allow-inconclusive let through {} that checked nothing.");
  if (run.shard) {
    caveats.push_back(fmt::format(
        "This is shard {}/{}, with {} of the {}. `conform report` merges the shards.", run.shard->index,
        run.shard->count, with_commas(run.cases_selected), counted(run.shard->cases_in_all, "case")));
  }
  for (const BaselineUse& use : run.baselines) add_baseline_caveats(use, run, caveats);
  return caveats;
}

}  // namespace conform
