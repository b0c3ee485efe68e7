// Matrix products.
#pragma once

#include "references/primitives/step.h"

namespace conform::primitive {

// As NumPy's: the batch axes broadcast, and an operand of rank 1 is a row or a column. Throws InvalidProblem.
Tensor matmul(const Tensor& a, const Tensor& b);

// Each row of a (..., K) times the matrix of b (E, K, N) that its index picks. The rows and the indices
// broadcast. Throws InvalidProblem.
Tensor gather_matmul(const Tensor& a, const Tensor& b, const Tensor& indices);

// Multiplies the rows of one matrix with those of others, as matmul does.
class LineProducts {
 public:
  // With no precision, both hold exact whole numbers.
  LineProducts(Operand rows, std::optional<Precision> precision);

  [[nodiscard]] Operand with(const Operand& others) const;

 private:
  Operand rows_;
  std::optional<Precision> precision_;
  Operand patterns_;
};

}  // namespace conform::primitive
