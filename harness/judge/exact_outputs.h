// What a kernel would return that makes no rounding error but the last.
#pragma once

#include <vector>

#include "harness/judge/judge.h"

namespace conform {

struct ExactOutputs {
  std::vector<TensorView> rounded;
  std::vector<std::vector<double>> exact;  // Before rounding.
};

// `graph` is the problem's, or has mistakes in place of its operators. Throws OutsideContract, or whatever
// those mistakes do.
ExactOutputs exact_outputs(const Problem& problem, const Graph& graph);

}  // namespace conform
