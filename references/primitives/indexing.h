// Moves that are steered by tensors of indices. A negative index counts from the end. Evaluating one that is
// out of range throws OutsideContract.
#pragma once

#include <vector>

#include "references/primitives/step.h"

namespace conform::primitive {

// first, first + stride, ... in s64.
Tensor arange(int64_t first, int64_t count, int64_t stride, const Tensor& partner);

// x[indices[0], indices[1], ...]: the indices broadcast together, and replace the first axes of x.
Tensor gather(const Tensor& x, const std::vector<Tensor>& indices);
Tensor take(const Tensor& x, const Tensor& indices, int64_t axis);
Tensor take_along_axis(const Tensor& x, const Tensor& indices, int64_t axis);
Tensor flip(const Tensor& x, int64_t axis);

// The row-major position of each element of what `pick` makes of a tensor of x's shape.
Tensor positions_in(const Tensor& x, const std::function<Tensor(const Tensor&)>& pick);
// x with `values` at those positions, skipping negative ones. Of several at one position, the last stays.
Tensor scatter(const Tensor& x, const Tensor& positions, const Tensor& values);
// The same, but adding them all to what is there, in any order.
Tensor scatter_add(const Tensor& x, const Tensor& positions, const Tensor& values);

// For other steps that take indices.

// Counted from the start. One that the bounds leave open is in doubt, and reads element 0.
Tensor checked_indices(const Tensor& indices, int64_t extent);
// Unbounded wherever `doubt` has an error.
Tensor with_doubt(const Tensor& x, const Tensor& doubt);

}  // namespace conform::primitive
