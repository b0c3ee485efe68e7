#include "reports/triggers/across_cases.h"

#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/terminal/layout.h"
#include "reports/triggers/joining.h"
#include "reports/triggers/near_passes.h"
#include "reports/wording.h"

namespace conform::triggers {
namespace {

constexpr size_t kMostSymptomsTold = 3;
constexpr size_t kCasesForEachInAMinority = 3;
constexpr size_t kCasesForEachInAnAccident = 10;
constexpr size_t kLongestSymptom = 200;
constexpr std::string_view kGraphOp = "graph";

std::string describe_symptoms(std::span<const SameCause> causes, const FailureGroup& group, const Run& run) {
  const Result& lead = run.results[group.results.front()];
  std::vector<std::string> lines;
  int64_t others = 0;
  for (const SameCause& cause : causes) {
    const Result& result = run.results[cause.front()];
    if (lead.cause_id == "pattern/nan" && result.cause_id == "pattern/nan_by_gaps")
      continue;  // Not the gaps.
    const bool is_accident = cause.size() * kCasesForEachInAnAccident < group.results.size();
    // A mistake here was outvoted, and would mislead.
    if (is_accident || result.cause.empty() || names_a_mistake(result) || lines.size() == kMostSymptomsTold) {
      others += std::ssize(cause);
    } else {
      lines.push_back(fmt::format("in {}: {}", counted(std::ssize(cause), "case"),
                                  terminal::abridged(result.cause, kLongestSymptom)));
    }
  }
  if (others > 0) lines.push_back(fmt::format("in {}: other wrong values.", counted(others, "case")));
  return fmt::format("{}", fmt::join(lines, "\n"));
}

FailureGroup group_of(const OneFault& fault, std::span<const FailureGroup> by_cause, const Run& run) {
  FailureGroup group = *std::ranges::find(by_cause, fault.front(), &FailureGroup::results);
  const auto others = std::span(fault).subspan(1);
  for (const SameCause& cause : others) {
    group.results.insert(group.results.end(), cause.begin(), cause.end());
    group.convention =
        group.convention && std::ranges::find(by_cause, cause, &FailureGroup::results)->convention;
  }
  std::sort(group.results.begin() + 1, group.results.end());
  const Result& lead = run.results[group.results.front()];
  group.other_symptoms = describe_symptoms(others, group, run);
  if (!lead.cause.empty() && fault.front().size() * kCasesForEachInAMinority < group.results.size())
    group.title += fmt::format(
        " Only {} of the {} this.", with_commas(std::ssize(fault.front())),
        counted(std::ssize(group.results), "case") + (fault.front().size() == 1 ? " shows" : " show"));
  return group;
}

// Precondition: the groups are of one backend and operator.
std::vector<FailureGroup> joined_by_fault(std::vector<FailureGroup> groups, const Run& run,
                                          const Peers& peers) {
  std::vector<FailureGroup> joined;
  std::map<std::tuple<Status, std::optional<FailureKind>, bool>, std::vector<FailureGroup>> alike;
  for (FailureGroup& group : groups) {
    const auto key = std::tuple(group.status, group.kind, group.known);
    (is_about_elements(group.kind) ? alike[key] : joined).push_back(std::move(group));
  }
  for (const auto& [key, members] : alike) {
    std::vector<SameCause> causes;
    for (const FailureGroup& group : members) causes.push_back(group.results);
    for (const OneFault& fault : join_by_fault(std::move(causes), run, peers))
      joined.push_back(group_of(fault, members, run));
  }
  return joined;
}

// Two groups of wrong values may be pieces of one fault, unless each names a mistake. What sets one apart is
// then only why the fault looks so there.
Proof proof_for(const FailureGroup& group, std::span<const FailureGroup> all, const Run& run) {
  const auto is_named = [&](const FailureGroup& one) {
    return names_a_mistake(run.results[one.results.front()]);
  };
  const auto may_be_a_piece = [&](const FailureGroup& other) {
    return &other != &group && other.kind == group.kind && !(is_named(group) && is_named(other));
  };
  return is_about_elements(group.kind) && std::ranges::any_of(all, may_be_a_piece) ? Proof::strict
                                                                                   : Proof::usual;
}

void set_against_passes(FailureGroup& group, const Run& run, const Peers& peers, Proof proof) {
  std::optional<Trigger> trigger = peers.trigger_of(group.results, proof);
  if (!trigger && proof == Proof::usual) trigger = peers.trigger_of_most(group.results);
  std::vector<const Result*> failures;
  for (const size_t index : group.results) failures.push_back(&run.results[index]);
  if (trigger) {
    group.in_common = describe(*trigger);
    group.undecided = describe_rivals(*trigger);
    failures.resize(1);
  }
  const std::vector<const Result*> passes = peers.passes_like(group.results, trigger);
  group.near_passes = describe_one_change(failures, passes);
  // Graphs with like traits may have little else in common.
  if (group.near_passes.empty() && !trigger && group.op != kGraphOp)
    group.near_passes = describe_nearest_pass(*failures.front(), passes);
}

// One fault may be in several groups, each too small or too odd for a trigger.
void add_joint_trigger(std::span<FailureGroup> groups, const Peers& peers) {
  const auto lacks_one = [](const FailureGroup& group) { return !group.known && group.in_common.empty(); };
  if (std::ranges::count(groups, false, &FailureGroup::known) < 2 || std::ranges::none_of(groups, lacks_one))
    return;
  std::vector<size_t> all;
  for (const FailureGroup& group : groups) {
    if (!group.known) all.insert(all.end(), group.results.begin(), group.results.end());
  }
  const std::optional<Trigger> trigger = peers.trigger_of(all, Proof::strict);
  if (!trigger || trigger->parts.empty()) return;
  for (FailureGroup& group : groups) {
    if (lacks_one(group))
      group.in_common = fmt::format("with the other failures of {}, {}", group.op, describe(*trigger));
  }
}

// The group of single calls that shows what this graph shows at its first wrong node, or null.
FailureGroup* home_of(const Result& failure, bool known, std::span<FailureGroup> groups, const Run& run) {
  const auto has_its_cause = [&](size_t index) { return run.results[index].cause_id == failure.cause_id; };
  const auto home = std::ranges::find_if(groups, [&](const FailureGroup& group) {
    return group.backend == failure.backend && group.kind == failure.kind && group.status == failure.status &&
           group.known == known &&
           failure.message.starts_with(fmt::format("at node '{}' ({}), ", failure.node, group.op)) &&
           std::ranges::any_of(group.results, has_its_cause);
  });
  return home == groups.end() ? nullptr : &*home;
}

// Moves a group of graphs to the groups of their wrong nodes' operators, if each has one.
bool join_operators(const FailureGroup& graphs, std::span<FailureGroup> groups, const Run& run,
                    std::map<size_t, std::vector<size_t>>& guests) {
  if (!is_about_elements(graphs.kind)) return false;
  std::vector<size_t> homes;
  for (const size_t index : graphs.results) {
    const FailureGroup* home = home_of(run.results[index], graphs.known, groups, run);
    if (home == nullptr) return false;
    homes.push_back(static_cast<size_t>(home - groups.data()));
  }
  for (size_t i = 0; i < homes.size(); ++i) guests[homes[i]].push_back(graphs.results[i]);
  return true;
}

void add_graphs(FailureGroup& group, const std::vector<size_t>& graphs) {
  group.results.insert(group.results.end(), graphs.begin(), graphs.end());
  std::sort(group.results.begin() + 1, group.results.end());
  group.other_symptoms +=
      fmt::format("{}in {}: a graph's {} node is wrong. Triggers leave graphs out.",
                  group.other_symptoms.empty() ? "" : "\n", counted(std::ssize(graphs), "case"), group.op);
}

}  // namespace

std::vector<FailureGroup> compare_across_cases(std::vector<FailureGroup> by_cause, const Run& run) {
  struct Members {
    std::vector<FailureGroup> groups;
    std::vector<size_t> results;
  };
  std::map<std::pair<std::string_view, std::string_view>, Members> by_operator;
  for (FailureGroup& group : by_cause) {
    const Result& first = run.results[group.results.front()];
    by_operator[{first.backend, first.op}].groups.push_back(std::move(group));
  }
  for (size_t i = 0; i < run.results.size(); ++i) {
    const Result& result = run.results[i];
    const auto found = by_operator.find({result.backend, result.op});
    if (found != by_operator.end() && (has_passed(result) || has_failed(result)))
      found->second.results.push_back(i);
  }
  std::vector<FailureGroup> groups;
  const auto add_groups = [&](Members& members) {
    const Peers peers(run, std::move(members.results));
    const std::vector<FailureGroup> joined = joined_by_fault(std::move(members.groups), run, peers);
    for (const FailureGroup& group : joined)
      set_against_passes(groups.emplace_back(group), run, peers, proof_for(group, joined, run));
    add_joint_trigger(std::span(groups).last(joined.size()), peers);
  };
  for (auto& [key, members] : by_operator) {
    if (key.second != kGraphOp) add_groups(members);
  }
  std::map<size_t, std::vector<size_t>> guests;  // By their places in `groups`.
  for (auto& [key, members] : by_operator) {
    if (key.second != kGraphOp) continue;
    std::erase_if(members.groups,
                  [&](const FailureGroup& graphs) { return join_operators(graphs, groups, run, guests); });
    if (!members.groups.empty()) add_groups(members);
  }
  for (const auto& [home, graphs] : guests) add_graphs(groups[home], graphs);
  return groups;
}

}  // namespace conform::triggers
