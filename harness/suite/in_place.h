// Outputs that take an input's memory: an operator's `updates`, and a case's `in_place`. The reference reads
// values and not memory, so only staging and the backend know of them.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "references/formula/graph.h"

namespace conform {

// Output to input, by position in a node that makes this many outputs.
std::map<size_t, size_t> in_place_pairs(const Node& node, size_t outputs);

// A position in Graph::outputs to the graph's input whose memory it takes. Empty for an invalid problem.
// Precondition: there is no in_place_fault.
std::map<size_t, ValueId> in_place_outputs(const Graph& graph, const Inference& inference);

// What a case writes under `in_place`: those of in_place_outputs that no `updates` accounts for.
std::map<size_t, ValueId> chosen_in_place(const Graph& graph);

struct InPlaceFault {
  size_t node;
  bool is_chosen;  // By the case, and not by the operator.
  std::string reason;
};

// Why no kernel could be asked to work in place here, or the result could not be judged, if so.
std::optional<InPlaceFault> in_place_fault(const Graph& graph, const Inference& inference);

}  // namespace conform
