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
constexpr size_t kLongestSymptom = 200;

std::string describe_symptoms(std::span<const SameCause> causes, const Run& run) {
  std::vector<std::string> lines;
  int64_t others = 0;
  for (const SameCause& cause : causes) {
    const Result& result = run.results[cause.front()];
    // A mistake here was outvoted, and would mislead.
    if (result.cause.empty() || names_a_mistake(result) || lines.size() == kMostSymptomsTold) {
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
  group.other_symptoms = describe_symptoms(others, run);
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
  if (group.near_passes.empty() && !trigger)
    group.near_passes = describe_nearest_pass(*failures.front(), passes);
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
  for (auto& [key, members] : by_operator) {
    const Peers peers(run, std::move(members.results));
    const std::vector<FailureGroup> joined = joined_by_fault(std::move(members.groups), run, peers);
    for (const FailureGroup& group : joined)
      set_against_passes(groups.emplace_back(group), run, peers, proof_for(group, joined, run));
  }
  return groups;
}

}  // namespace conform::triggers
