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
  // Reads the operands, and adds the step's terms to the sums of sizes that are wanted.
  [[nodiscard]] bool read_and_sum_sizes(const MatrixSource& a, const MatrixSource& b,
                                        const ProductSums::Step& step);

  SumRules rules_{};
  double margin_ = 1;
  std::vector<Real> sum_;
  std::vector<Real> largest_partial_;
  std::vector<float> squares_;   // Empty if they are estimated.
  std::vector<float> absolute_;  // Empty if it cannot matter.

  std::array<std::vector<Real>, 2> values_;  // Of a and of b, like the next.
  std::array<std::vector<float>, 2> sizes_;
  std::vector<Real> dense_;
};

}  // namespace conform
