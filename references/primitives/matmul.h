// Matrix products.
#pragma once

#include "references/primitives/step.h"

namespace conform::primitive {

// As NumPy's: the batch axes broadcast, and an operand of rank 1 is a row or a column. Throws InvalidProblem.
Tensor matmul(const Tensor& a, const Tensor& b);

}  // namespace conform::primitive
