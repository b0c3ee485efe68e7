// Matrix products.
#pragma once

#include "references/primitives/step.h"

namespace conform::primitive {

// As NumPy's: the batch axes broadcast, and an operand of rank 1 is a row or a column. Throws InvalidProblem.
Tensor matmul(const Tensor& a, const Tensor& b);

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
