// A problem as a graph of operator calls, and what its shapes come to.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "references/formula/operator.h"

namespace conform {

// Values are numbered as in Graph::value_names.
using ValueId = size_t;

struct Node {
  std::string name;
  const Operator* op = nullptr;
  std::vector<std::optional<ValueId>> inputs;  // In signature order.
  std::vector<ValueId> outputs;
  Attributes attrs;
  // Output to input, both by position in this node: the case's `in_place`. See also Operator::updates.
  std::map<size_t, size_t> in_place;
};

struct Graph {
  std::vector<std::string> value_names;  // The inputs come first.
  std::vector<Node> nodes;               // Each comes after the nodes that it reads from.
  std::vector<ValueId> outputs;
};

struct Refusal {
  size_t node;
  std::string reason;
};

struct Inference {
  // By ValueId. After a refusal, only the values of the nodes before it are set.
  std::vector<OutputDesc> values;
  std::optional<Refusal> refusal;
};

// A node cannot be judged at all: it is outside the contract, too large, or names too few or many outputs.
struct UnusableNode : std::runtime_error {
  UnusableNode(size_t node, const std::string& reason) : std::runtime_error(reason), node(node) {}
  size_t node;
};

// In signature order, with null for an absent one. They point into `values`.
std::vector<const TensorDesc*> input_descs(const Node& node, const std::vector<OutputDesc>& values);

// Throws UnusableNode.
Inference infer_graph(const Graph& graph, const std::vector<TensorDesc>& inputs);

// Whether it only moves its inputs' elements.
bool only_moves(const Node& node, const Inference& inference);

// For a graph of one node that names no outputs: gives it as many as its operator infers, or one if the
// problem is invalid, and makes them the graph's. Returns what infer_graph then would. Throws UnusableNode.
Inference name_outputs(Graph& graph, const std::vector<TensorDesc>& inputs);

}  // namespace conform
