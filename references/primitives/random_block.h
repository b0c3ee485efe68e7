// A block of a product of exact operands of ordinary sizes. Its bound needs only sums of sizes, in f32.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "references/primitives/product_sums.h"
#include "references/primitives/simd/product_errors.h"

namespace conform {

// The values are summed in Real.
template <class Real>
class RandomBlock {
 public:
  // False if the operands are not such, so that ProductSums must do the block. The patterns are the worst of
  // its rows and of its columns.
  [[nodiscard]] bool compute(const MatrixSource& a, const MatrixSource& b, const ProductSums::Block& block,
                             const SumError& sum_error, const std::array<Pattern, 2>& patterns);

  // After `compute`.
  void write_row(int64_t row, const Pattern& pattern, const ColumnPatterns& columns,
                 const Planes<double>& out) const;

 private:
  // These two are false if a size is too large or too small for f32.
  [[nodiscard]] bool pack_b(const TensorReader& b, const ProductSums::Step& step);
  // Adds the step's terms to each sum that is wanted, a few rows at a time.
  [[nodiscard]] bool add_terms(const TensorReader& a, const ProductSums::Step& step);

  SumRules rules_{};
  double margin_ = 1;
  std::vector<Real> sum_;
  std::vector<Real> largest_partial_;
  std::vector<float> squares_;   // Empty if they are estimated.
  std::vector<float> absolute_;  // Empty if it cannot matter.

  std::vector<Real> rows_;  // Of a, like the next.
  std::vector<float> a_sizes_;
  std::vector<Real> dense_;  // Of b, like the rest.
  std::vector<Real> panels_;
  std::vector<float> b_sizes_;
  std::vector<float> b_squares_;
};

}  // namespace conform
