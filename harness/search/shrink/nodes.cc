#include <algorithm>

#include "harness/search/shrink/edit.h"
#include "harness/search/shrink/passes.h"

namespace conform {
namespace {

bool attempt_pruned(Search& search, const std::function<void(Case&)>& edit) {
  return search.attempt_edit([&](Case& problem) {
    edit(problem);
    prune(problem);
  });
}

// Those before a refusal, whose outputs have shapes.
size_t inferred_nodes(const Case& problem) {
  return problem.inference.refusal ? problem.inference.refusal->node : problem.graph.nodes.size();
}

// Their outputs become inputs of the case.
void cut_nodes(Case& problem, size_t begin, size_t end) {
  for (size_t index = begin; index < end; ++index) {
    for (const ValueId output : problem.graph.nodes[index].outputs) {
      const TensorDesc& desc = problem.inference.values[output].desc;
      problem.inputs.push_back({.name = problem.graph.value_names[output], .desc = desc});
      set_fill(problem.inputs.back(), default_fill(desc.dtype));
      std::erase(problem.graph.outputs, output);
    }
  }
  erase_range(problem.graph.nodes, begin, end);
}

void stop_at_a_node(Search& search) {
  for (size_t index = 0; index + 1 < search.best().graph.nodes.size(); ++index) {
    const auto stop = [&](Case& problem) { problem.graph.outputs = problem.graph.nodes[index].outputs; };
    if (attempt_pruned(search, stop)) return;
  }
}

// Whoever read the node's first output reads one of its inputs.
void bypass_node(Search& search, size_t index) {
  const ValueId output = search.best().graph.nodes[index].outputs[0];
  for (const ValueId source : inputs_of(search.best().graph.nodes[index])) {
    const auto bypass = [&](Case& problem) {
      for (Node& node : problem.graph.nodes)
        std::ranges::replace(node.inputs, std::optional(output), std::optional(source));
      std::ranges::replace(problem.graph.outputs, output, source);
      erase_range(problem.graph.nodes, index, index + 1);
    };
    if (attempt_pruned(search, bypass)) return;
  }
}

void drop_operands(Search& search, const std::string& node_name) {
  const auto node_in = [&](auto& problem) {
    return std::ranges::find(problem.graph.nodes, node_name, &Node::name);
  };
  const auto count = [&] {
    const auto node = node_in(search.best());
    return node == search.best().graph.nodes.end() ? 0 : node->inputs.size();
  };
  for_each_range(count, [&](size_t begin, size_t end) {
    attempt_pruned(search, [&](Case& problem) {
      for (size_t i = begin; i < end; ++i) node_in(problem)->inputs[i].reset();
    });
  });
}

// From a graph of one node to a case with `op`.
void spell_as_operator(Case& problem) {
  Node& node = problem.graph.nodes[0];
  node.name = node.op->name;
  const std::vector<TensorSpec> inputs = std::exchange(problem.inputs, {});
  problem.graph = {.nodes = {node}};
  Node& only = problem.graph.nodes[0];
  for (size_t i = 0; i < only.inputs.size(); ++i) {
    std::optional<ValueId>& input = only.inputs[i];
    if (!input) continue;
    TensorSpec& spec = problem.inputs.emplace_back(inputs[*input]);
    spec.name = only.op->takes_list() ? fmt::format("x{}", i) : std::string(only.op->input_name(i));
    input = problem.graph.value_names.size();
    problem.graph.value_names.push_back(spec.name);
  }
  problem.is_graph = false;
}

void shrink_graph(Search& search) {
  attempt_pruned(search, [](Case&) {});
  stop_at_a_node(search);
  for_each_range([&] { return search.best().graph.outputs.size(); },
                 [&](size_t begin, size_t end) {
                   attempt_pruned(search,
                                  [&](Case& problem) { erase_range(problem.graph.outputs, begin, end); });
                 });
  for_each_range([&] { return inferred_nodes(search.best()); },
                 [&](size_t begin, size_t end) {
                   attempt_pruned(search, [&](Case& problem) { cut_nodes(problem, begin, end); });
                 });
  for (size_t index = 0; index < search.best().graph.nodes.size(); ++index) bypass_node(search, index);
  if (search.best().graph.nodes.size() == 1) search.attempt_edit(spell_as_operator);
}

}  // namespace

void shrink_nodes(Search& search) {
  if (search.best().is_graph) shrink_graph(search);
  for (const Node& node : std::vector(search.best().graph.nodes)) drop_operands(search, node.name);
}

}  // namespace conform
