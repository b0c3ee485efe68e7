// The sums of products that a convolution comes to, computed a few windows at a time.
#pragma once

#include "references/primitives/convolution.h"

namespace conform::primitive {

// x is (N, C, ...), and the weight (output channels, C / groups, taps...) even if `is_transposed`.
// Precondition: the arguments are valid, the window has a value for each axis, and `shape` is the result's.
Tensor windowed_product(const Tensor& x, const Tensor& weight, const Window& window, int64_t groups,
                        bool is_transposed, const Shape& shape);

}  // namespace conform::primitive
