// Where values enter and leave a formula, and where a kernel may round them.
#pragma once

#include "references/primitives/step.h"

namespace conform::primitive {

// `operand` may be null if the steps will not be evaluated. It and `rules` must outlive them. `working` is
// the dtype in which a kernel does arithmetic on whole numbers and constants.
Tensor input(const TensorDesc& desc, const Operand* operand, const PrecisionOf& rules, DType working,
             bool is_eager = false);

// A number as a tensor of no axes, which a kernel may hold in the precision of `partner`.
Tensor constant(double value, const Tensor& partner);
Tensor constant(int64_t value, const Tensor& partner);
// An exact one that lends its dtype to no other.
Tensor filled(const Shape& shape, Number value, DType dtype, const Tensor& partner);

// As arithmetic reads it: rounded, or not.
Tensor rounded(const Tensor& x);
// The same for a factor, which may also have underflowed before it was multiplied.
Tensor rounded_factor(const Tensor& x);

// To a float of 16 bits or more, a kernel may round or not, and to a narrower one it must. To whole numbers
// it truncates. What is out of range overflows or wraps, unless it `saturates` at the ends of the finite
// range.
Tensor cast(const Tensor& x, DType dtype, bool saturates = false);

// x without its error, or 0 where it is not finite: for a shift that cancels, so that any value near it
// serves.
Tensor exact_shift(const Tensor& x);

// Ready to be judged as an output of this dtype, which allows for the last rounding.
Tensor as_output(const Tensor& x, DType dtype);

// The same step with other properties, which the caller sets.
Step alias_of(const Tensor& x);

}  // namespace conform::primitive
