#include "references/formula/graph.h"

#include <algorithm>

namespace conform {
namespace {

// Lets InvalidProblem through.
std::vector<OutputDesc> infer_node(const Graph& graph, size_t index, const std::vector<OutputDesc>& values) {
  const Node& node = graph.nodes[index];
  try {
    std::vector<OutputDesc> outputs = node.op->infer(input_descs(node, values), node.attrs);
    for (const OutputDesc& output : outputs) checked_multiply(storage_count(output.desc), sizeof(double));
    return outputs;
  } catch (const FormulaError& error) {
    throw UnusableNode(index, error.what());
  } catch (const OutsideContract& error) {
    if (!node.op->is_stock)
      throw UnusableNode(index,
                         fmt::format("this call breaks an assumption of {}, so no result can be judged: {}",
                                     node.op->name, error.what()));
    throw UnusableNode(index, fmt::format("conform does not define {} where {}, since libraries differ on it",
                                          node.op->name, error.what()));
  } catch (const TooLarge& error) {
    throw UnusableNode(index, error.what());
  }
}

std::vector<OutputDesc> values_with_inputs(const Graph& graph, const std::vector<TensorDesc>& inputs) {
  std::vector<OutputDesc> values(graph.value_names.size());
  for (size_t i = 0; i < inputs.size(); ++i) values[i].desc = inputs[i];
  return values;
}

}  // namespace

std::vector<const TensorDesc*> input_descs(const Node& node, const std::vector<OutputDesc>& values) {
  std::vector<const TensorDesc*> inputs;
  inputs.reserve(node.inputs.size());
  for (const std::optional<ValueId>& input : node.inputs)
    inputs.push_back(input ? &values[*input].desc : nullptr);
  return inputs;
}

Inference infer_graph(const Graph& graph, const std::vector<TensorDesc>& inputs) {
  Inference inference{values_with_inputs(graph, inputs)};
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    std::vector<OutputDesc> outputs;
    try {
      outputs = infer_node(graph, index, inference.values);
    } catch (const InvalidProblem& error) {
      inference.refusal = {index, error.what()};
      break;
    }
    if (outputs.size() != node.outputs.size()) {
      throw UnusableNode(
          index, fmt::format("this {} has {} output{}, but `outputs` names {}", node.op->name, outputs.size(),
                             outputs.size() == 1 ? "" : "s", node.outputs.size()));
    }
    for (size_t i = 0; i < outputs.size(); ++i) inference.values[node.outputs[i]] = std::move(outputs[i]);
  }
  return inference;
}

bool only_moves(const Node& node, const Inference& inference) {
  return std::ranges::all_of(node.outputs, [&](ValueId output) { return inference.values[output].is_moved; });
}

Inference name_outputs(Graph& graph, const std::vector<TensorDesc>& inputs) {
  Inference inference{values_with_inputs(graph, inputs)};
  std::vector<OutputDesc> outputs(1);
  try {
    outputs = infer_node(graph, 0, inference.values);
  } catch (const InvalidProblem& error) {
    inference.refusal = {0, error.what()};
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    graph.outputs.push_back(graph.value_names.size());
    graph.value_names.push_back(outputs.size() == 1 ? "output" : fmt::format("output {}", i));
    inference.values.push_back(std::move(outputs[i]));
  }
  graph.nodes[0].outputs = graph.outputs;
  return inference;
}

}  // namespace conform
