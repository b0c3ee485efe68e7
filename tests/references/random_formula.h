// Random formulas with their inputs, for the property test.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "references/tensor/dtype.h"

namespace conform {

// Either extent may be 1, and then broadcasts.
struct Matrix2 {
  [[nodiscard]] float at(int64_t row, int64_t column) const {
    return values[(rows == 1 ? 0 : row) * columns + (columns == 1 ? 0 : column)];
  }

  int64_t rows = 1;
  int64_t columns = 1;
  std::vector<float> values;
};

// `op` is a function's name or an operator's symbol, or "input" or "constant".
struct FormulaStep {
  std::string op;
  std::vector<size_t> operands;
  double number = 0;  // A constant's value, or an axis.
  Matrix2 matrix;     // Its extents, and an input's values.
};

struct RandomFormula {
  explicit RandomFormula(uint64_t seed);

  // As an entry of `operators`. The last step is the output.
  [[nodiscard]] std::string definition() const;

  DType dtype;
  std::vector<FormulaStep> steps;
  std::string fills;  // For a failure's message.
};

}  // namespace conform
