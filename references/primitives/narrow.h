// Arithmetic that a faulty kernel does in too narrow a format. No formula can ask for it.
#pragma once

#include "references/primitives/reductions.h"

namespace conform::primitive {

// Certainly rounded to the format, range included. `format` must outlive the step, here and below.
Tensor narrowed(const Tensor& x, const FloatFormat& format);

// Added in order, with each term and each partial sum rounded to the format.
Tensor narrow_sum(const Tensor& x, const Axes& axes, const FloatFormat& format);

// x, which may be off by a further |by|.
Tensor with_more_error(const Tensor& x, const Tensor& by);

}  // namespace conform::primitive
