// Convolution and pooling, with PyTorch's meanings, on (N, C, ...) tensors of any number of spatial axes.
// Each is windows of its input and a matmul or a reduction, and has their bound. All throw InvalidProblem.
#pragma once

#include "references/primitives/step.h"

namespace conform::primitive {

// Each has an entry per spatial axis, or one for all of them.
struct Window {
  Shape stride;
  Shape padding;
  Shape dilation;
};

// A negative width cuts. `value` has no axes.
Tensor pad(const Tensor& x, size_t axis, int64_t before, int64_t after, const Tensor& value);

Tensor convolve(const Tensor& x, const Tensor& weight, const Window& window, int64_t groups);
Tensor convolve_transposed(const Tensor& x, const Tensor& weight, const Window& window,
                           const Shape& output_padding, int64_t groups);

Tensor max_pool(const Tensor& x, const Shape& size, const Window& window, bool ceil_mode);
Tensor average_pool(const Tensor& x, const Shape& size, const Window& window, bool ceil_mode,
                    bool counts_padding);

}  // namespace conform::primitive
