#include "harness/suite/in_place.h"

#include <algorithm>

#include <fmt/format.h>

namespace conform {
namespace {

bool is_graph_input(const Graph& graph, ValueId value) {
  return std::ranges::none_of(graph.nodes,
                              [&](const Node& node) { return std::ranges::count(node.outputs, value) > 0; });
}

// Each value that ends in the memory of one of the graph's inputs, to that input.
std::map<ValueId, ValueId> last_in_memory(const Graph& graph) {
  std::map<ValueId, ValueId> inputs;
  for (const Node& node : graph.nodes) {
    for (const auto& [output, input] : in_place_pairs(node, node.outputs.size())) {
      const ValueId source = node.inputs[input].value_or(0);
      if (const auto earlier = inputs.extract(source)) {
        inputs[node.outputs[output]] = earlier.mapped();
      } else if (is_graph_input(graph, source)) {
        inputs[node.outputs[output]] = source;
      }
    }
  }
  return inputs;
}

std::optional<std::string> misfit_of(const OutputDesc& output, const TensorDesc& input) {
  if (output.desc.dtype != input.dtype || output.desc.shape != input.shape ||
      (output.layout_is_fixed && output.desc != input))
    return fmt::format("the output is {}, but the input is {}", to_string(output.desc), to_string(input));
  if (is_tiled(input.layout)) return fmt::format("the input's layout {} is tiled", name_of(input.layout));
  if (may_overlap(input)) return fmt::format("the input's strides {} overlap", to_string(input.strides));
  return std::nullopt;
}

std::optional<std::string> pair_fault(const Graph& graph, const Inference& inference, const Node& node,
                                      ValueId output, ValueId input) {
  if (auto misfit = misfit_of(inference.values[output], inference.values[input].desc)) return misfit;
  const auto takes_it = [&](const auto& pair) { return node.inputs[pair.second] == input; };
  if (std::ranges::count_if(in_place_pairs(node, node.outputs.size()), takes_it) > 1)
    return "another output takes it too";
  for (const Node& other : graph.nodes) {
    if (&other != &node && std::ranges::count(other.inputs, input) > 0)
      return fmt::format("the node '{}' reads it too", other.name);
  }
  if (std::ranges::count(graph.outputs, input) > 0) return "it is one of the graph's outputs";
  return std::nullopt;
}

// An edit may leave Node::in_place as no file could have written it.
bool is_writable(const Graph& graph, const Node& node, size_t output, size_t input) {
  return output < node.outputs.size() && input < node.inputs.size() && node.inputs[input] &&
         is_graph_input(graph, node.inputs[input].value_or(0)) &&
         std::ranges::count(graph.outputs, node.outputs[output]) > 0;
}

}  // namespace

std::map<size_t, size_t> in_place_pairs(const Node& node, size_t outputs) {
  std::map<size_t, size_t> pairs;
  size_t output = outputs;
  for (auto input = node.op->updates.rbegin(); input != node.op->updates.rend() && output > 0; ++input) {
    if (node.inputs[*input]) pairs[--output] = *input;
  }
  pairs.insert(node.in_place.begin(), node.in_place.end());
  return pairs;
}

std::map<size_t, ValueId> in_place_outputs(const Graph& graph, const Inference& inference) {
  std::map<size_t, ValueId> outputs;
  if (inference.refusal) return outputs;
  const std::map<ValueId, ValueId> inputs = last_in_memory(graph);
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    if (const auto found = inputs.find(graph.outputs[i]); found != inputs.end()) outputs[i] = found->second;
  }
  return outputs;
}

std::map<size_t, ValueId> chosen_in_place(const Graph& graph) {
  std::map<size_t, ValueId> chosen;
  for (const Node& node : graph.nodes) {
    for (const auto& [output, input] : node.in_place) {
      const auto place = std::ranges::find(graph.outputs, node.outputs[output]);
      chosen[static_cast<size_t>(place - graph.outputs.begin())] = node.inputs[input].value_or(0);
    }
  }
  return chosen;
}

std::optional<InPlaceFault> in_place_fault(const Graph& graph, const Inference& inference) {
  const std::vector<std::string>& names = graph.value_names;
  for (size_t index = 0; index < graph.nodes.size(); ++index) {
    const Node& node = graph.nodes[index];
    for (const auto& [output, input] : node.in_place) {
      if (!is_writable(graph, node, output, input))
        return InPlaceFault{index, true, "`in_place` pairs an output of the case with one of its inputs"};
    }
    if (inference.refusal) continue;
    const std::map<size_t, size_t> pairs = in_place_pairs(node, node.outputs.size());
    for (const auto& [output, input] : pairs) {
      const ValueId made = node.outputs[output];
      const ValueId source = node.inputs[input].value_or(0);
      const bool is_chosen = node.in_place.contains(output);
      const bool is_overruled = is_chosen && node.in_place.at(output) != input;
      if (const auto reason = is_overruled ? "`in_place` pairs that output with another input"
                                           : pair_fault(graph, inference, node, made, source)) {
        return InPlaceFault{
            index, is_chosen,
            fmt::format("'{}' cannot take the memory of '{}': {}", names[made], names[source], *reason)};
      }
    }
  }
  if (inference.refusal) return std::nullopt;
  for (const auto& [value, input] : last_in_memory(graph)) {
    if (std::ranges::count(graph.outputs, value) > 0) continue;
    const auto maker = std::ranges::find_if(
        graph.nodes, [made = value](const Node& node) { return std::ranges::count(node.outputs, made) > 0; });
    return InPlaceFault{
        static_cast<size_t>(maker - graph.nodes.begin()), false,
        fmt::format("'{}' replaces the input '{}', so list it under `outputs` to have it judged",
                    names[value], names[input])};
  }
  return std::nullopt;
}

}  // namespace conform
