// The slices and shapes of a valid weight_norm.
#pragma once

#include "references/formula/operator.h"

namespace conform {

struct WeightNormProblem {
  AxisSplit slices;  // One norm per index of the middle extent.
  Shape norm_shape;  // These two broadcast against v.
  Shape g_shape;
  Shape output_shape;
};

WeightNormProblem weight_norm_problem(const Shape& v, const Shape& g, const Attributes& attrs);

void evaluate_weight_norm(const Evaluation& evaluation);

}  // namespace conform
