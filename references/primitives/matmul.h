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

// Multiplies the rows of one matrix with those of others, as matmul does.
class LineProducts {
 public:
  // With no precision, both hold exact whole numbers.
  LineProducts(Operand rows, std::optional<Precision> precision, bool sums_in_f32 = false);

  // Its planes are dense, with elements of 8 bytes.
  [[nodiscard]] Operand with(const Operand& others) const;

 private:
  Operand rows_;
  std::optional<Precision> precision_;
  bool sums_in_f32_;
  Operand patterns_;
};

}  // namespace conform::primitive
