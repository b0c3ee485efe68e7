// Work on a float's exponent, which rounds nothing.
#pragma once

#include "references/primitives/step.h"

namespace conform::primitive {

// As frexp gives it, in s32: |x| is under 2^exponent and at least half that. It is 0 for zero, and has no
// bound for what is not finite.
Tensor exponent_of(const Tensor& x);

// Precondition: `exponent` holds whole numbers.
Tensor times_power_of_two(const Tensor& x, const Tensor& exponent);

}  // namespace conform::primitive
