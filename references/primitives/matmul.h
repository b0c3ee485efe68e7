// Matrix products.
#pragma once

#include "references/primitives/step.h"

namespace conform::primitive {

// As NumPy's: the batch axes broadcast, and an operand of rank 1 is a row or a column. Throws InvalidProblem.
Tensor matmul(const Tensor& a, const Tensor& b);

// Each row of a (..., K) times the matrix of b (E, K, N) that its index picks. The rows and the indices
// broadcast. Throws InvalidProblem.
Tensor gather_matmul(const Tensor& a, const Tensor& b, const Tensor& indices);

// Whether the reference may sum a product's values in f32, at twice the speed: the product is large and long,
// and its operands are exact and of 16 bits or fewer. The bound then covers the reference's error too.
bool may_sum_in_f32(const Step& product);

}  // namespace conform::primitive
