// Computes a part of a matrix product, with its bounds.
#pragma once

#include <optional>
#include <vector>

#include "references/primitives/pattern.h"
#include "references/primitives/step.h"

namespace conform::primitive {

inline constexpr int64_t kPatternMembers = sizeof(Pattern) / sizeof(double);

// The members of each line's Pattern, in place of the last axis.
Operand patterns_operand(const TensorView& lines, double u);
std::vector<Pattern> read_patterns(const TensorReader& reader, int64_t first, int64_t count);

// The parts are a (..., rows, K), b (..., K, columns), and the patterns of a's rows and of b's columns.
Operand box_product(Operands parts, const Shape& shape, const Precision& precision, bool sums_in_f32);
// The parts are a and b. It wraps at 64 bits.
Operand whole_number_product(Operands parts, const Shape& shape);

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
