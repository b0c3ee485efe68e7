#include "harness/run/node_by_node.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/backends/digest.h"
#include "harness/backends/fusion_check.h"
#include "harness/judge/judgement.h"
#include "harness/run/run_case.h"
#include "harness/system/stopwatch.h"

namespace conform {
namespace {

using Values = std::vector<std::optional<StagedTensor>>;

// Calls and judges one node as a graph of its own.
Response run_node(const Task& whole, size_t index, const Values& values, Backend& backend,
                  const RunOptions& options) {
  Graph graph{.nodes = {whole.graph.nodes[index]}};
  Inference inference;
  Task task{{graph, inference, {}, whole.tolerances, whole.case_tolerance}, whole.origin, false};
  std::vector<ValueId> originals;
  const auto renumber = [&](ValueId& value, const OutputDesc& desc) {
    const auto found = std::ranges::find(originals, value);
    const bool is_new = found == originals.end();
    const ValueId original = std::exchange(value, static_cast<ValueId>(found - originals.begin()));
    if (!is_new) return false;
    originals.push_back(original);
    graph.value_names.push_back(whole.graph.value_names[original]);
    inference.values.push_back(desc);
    return true;
  };
  Node& node = graph.nodes[0];
  for (std::optional<ValueId>& input : node.inputs) {
    if (!input) continue;
    const std::optional<StagedTensor>& tensor = values[*input];
    if (tensor && renumber(*input, {tensor->desc()})) task.inputs.push_back(*tensor);
  }
  for (ValueId& output : node.outputs) renumber(output, whole.inference.values[output]);
  graph.outputs = node.outputs;
  if (const auto& refusal = whole.inference.refusal; refusal && refusal->node == index)
    inference.refusal = {0, refusal->reason};
  return std::move(call_and_judge(task, std::array{&backend}, options).front());
}

// So that the reports can show where in the graph a failing node lies.
Plan unfused_plan(const Graph& graph) {
  Plan plan = plan_of(graph, {});
  for (PlanNode& node : plan.nodes) node.launched = true;
  return plan;
}

}  // namespace

std::string node_prefix(const Node& node) {
  return fmt::format("at node '{}' ({}), ", node.name, node.op->name);
}

Result run_node_by_node(const Task& task, Backend& backend, const RunOptions& options) {
  Result result;
  std::vector<std::string> notes;
  Values values(task.inputs.begin(), task.inputs.end());
  values.resize(task.graph.value_names.size());
  for (size_t index = 0; index < task.graph.nodes.size(); ++index) {
    const Node& node = task.graph.nodes[index];
    const Response response = run_node(task, index, values, backend, options);
    const Result& part = response.result;
    const std::optional<Outputs>& outputs = response.outputs;
    const Status before = result.status;
    add_part(result, part);
    result.log = part.log;
    if (!part.note.empty() && std::ranges::count(notes, part.note) == 0) notes.push_back(part.note);
    result.note = fmt::format("{}", fmt::join(notes, "; "));
    if (result.status != before) {
      result.node = node.name;
      result.message = node_prefix(node) + result.message;
    }
    // After an inconclusive node, a later one may still fail.
    if (result.status == Status::fail) {
      result.plan = unfused_plan(task.graph);
      return result;
    }
    // A graph that is unsupported or rejected part of the way gives none of its outputs.
    if (!outputs) {
      forget_comparisons(result);
      result.sharpness.reset();
      return result;
    }
    const Stopwatch stopwatch;
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      // A backend chooses the layout of most outputs, but a later node's meaning must not depend on that.
      const TensorView& output = outputs->tensors[i];
      const bool keeps_layout = task.inference.values[node.outputs[i]].layout_is_fixed;
      values[node.outputs[i]] =
          StagedTensor::copy_of(keeps_layout ? output : contiguous(output), options.guard_bytes);
    }
    result.seconds.generate += stopwatch.elapsed();
  }
  std::vector<TensorView> outputs;
  for (const ValueId output : task.graph.outputs) {
    if (const std::optional<StagedTensor>& tensor = values[output]) outputs.push_back(tensor->operand().view);
  }
  result.digest = digest_of(outputs);
  return result;
}

}  // namespace conform
