// One node of a valid graph, as its operator's diagnostics see it.
#pragma once

#include <vector>

#include "references/formula/graph.h"
#include "references/formula/mistakes.h"

namespace conform {

// It must not outlive the node or the inference.
class NodeCall {
 public:
  // The first `graph_inputs` values are made by no node.
  NodeCall(const Node& node, const Inference& inference, size_t graph_inputs) : attrs_(node.attrs) {
    for (const std::optional<ValueId>& input : node.inputs) {
      inputs_.push_back(input ? &inference.values[*input].desc : nullptr);
      if (input && *input >= graph_inputs) made_at_.push_back(*input);
    }
    if (made_at_.size() < inputs_.size()) made_at_.clear();
    for (const ValueId output : node.outputs) outputs_.push_back(inference.values[output]);
  }

  [[nodiscard]] CallDesc desc() const { return {inputs_, attrs_, outputs_, made_at_}; }

 private:
  const Attributes& attrs_;
  std::vector<const TensorDesc*> inputs_;
  std::vector<OutputDesc> outputs_;
  std::vector<size_t> made_at_;
};

}  // namespace conform
