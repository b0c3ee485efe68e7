// Which outputs may share memory: those that the formula makes from one tensor by moves and casts alone.
#pragma once

#include <vector>

#include "references/formula/graph.h"

namespace conform {

inline constexpr size_t kViewOfInput = 0;

// A number for each of the graph's outputs. Two with the same number may be views of one tensor, and one with
// kViewOfInput may be a view of an input. Precondition: the call is valid.
std::vector<size_t> view_sources(const Graph& graph, const Inference& inference);

}  // namespace conform
