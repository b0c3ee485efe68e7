#include "harness/backends/fusion_check.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/judgement.h"

namespace conform {
namespace {

// Why `eliminated` does not apply to the backend, or nothing if it does.
std::optional<std::string> exemption(const PlanExpectation& expected, const Capabilities& backend) {
  if (expected.needs.empty() && backend.fusions.empty()) return "the backend declares no fusion";
  for (const std::string& fusion : expected.needs) {
    if (std::ranges::count(backend.fusions, fusion) == 0)
      return "the backend does not declare the fusion " + fusion;
  }
  return std::nullopt;
}

std::string describe_departure(const PlanNode& node) {
  if (!node.kept())
    return fmt::format("node '{}' should have run, but no kernel was launched for it", node.name);
  return fmt::format("node '{}' should have been fused away, but {}", node.name,
                     node.launched ? "a kernel was launched for it"
                                   : fmt::format("it asked for {} bytes of scratch", node.scratch_bytes));
}

}  // namespace

Plan plan_of(const Graph& graph, const Answer& answer) {
  Plan plan;
  for (const Node& node : graph.nodes) {
    PlanNode& entry = plan.nodes.emplace_back(PlanNode{node.name, std::string(node.op->name)});
    for (const std::optional<ValueId>& input : node.inputs) {
      if (input) entry.inputs.push_back(graph.value_names[*input]);
    }
    for (const ValueId output : node.outputs) entry.outputs.push_back(graph.value_names[output]);
  }
  for (const uint64_t node : answer.launched) plan.nodes.at(node).launched = true;
  for (const PlacedScratch& scratch : answer.scratch)
    plan.nodes.at(scratch.node).scratch_bytes += scratch.bytes;
  return plan;
}

void check_fusion(const PlanExpectation& expected, const Capabilities& backend, Result& result) {
  const std::string skipped = "the expected fusion was not checked, since the backend ";
  if (!result.plan) {
    result.plan =
        Plan{.not_checked = skipped + (backend.takes_graphs ? "does not report the kernels that it launches"
                                                            : "runs one operator at a time")};
    return;
  }
  Plan& plan = *result.plan;
  std::vector<std::string> unchecked;
  const std::optional<std::string> exempt = exemption(expected, backend);
  if (!exempt) {
    for (const size_t node : expected.eliminated) plan.nodes[node].expected_kept = false;
  } else if (!expected.eliminated.empty()) {
    unchecked.push_back("the nodes that should be fused away (`eliminated`) were not checked, since " +
                        *exempt);
  }
  if (backend.exact_plan) {
    for (const size_t node : expected.kept) plan.nodes[node].expected_kept = true;
  } else if (!expected.kept.empty()) {
    unchecked.emplace_back(
        "the nodes that should run (`kept`) were not checked, since the backend does not declare exact_plan");
  }
  plan.not_checked = fmt::format("{}", fmt::join(unchecked, "; "));

  std::vector<std::string> departures;
  for (const PlanNode& node : plan.nodes) {
    if (node.expected_kept && *node.expected_kept != node.kept())
      departures.push_back(describe_departure(node));
  }
  // Otherwise a backend that never reports a launch would pass every `eliminated`.
  if (departures.empty() && !exempt && std::ranges::none_of(plan.nodes, &PlanNode::launched) &&
      expected.eliminated.size() < plan.nodes.size() && !expected.eliminated.empty()) {
    plan.not_checked = skipped + "reported no kernel launch at all";
    for (PlanNode& node : plan.nodes) node.expected_kept.reset();
  }
  if (std::ranges::any_of(plan.nodes, [](const PlanNode& node) { return node.expected_kept.has_value(); }))
    add_check(result, "plan");
  if (!departures.empty()) fail(result, FailureKind::plan, fmt::format("{}", fmt::join(departures, "; ")));
}

}  // namespace conform
