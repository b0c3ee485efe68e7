// Sums of even powers over each slice of a tensor.
#pragma once

#include <vector>

#include "references/tensor/tensor.h"

namespace conform {

struct SliceSums {
  std::vector<double> squares;
  std::vector<double> fourths;
};

// One entry per index of slices.extent, summed over the outer and inner extents.
// Precondition: the tensor is not empty.
SliceSums slice_sums(const TensorView& tensor, const AxisSplit& slices);

}  // namespace conform
