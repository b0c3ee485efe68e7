// A block of a product of exact operands of ordinary sizes. Its bound needs only the sum of squares, in f32.
#pragma once

#include <vector>

#include "references/primitives/product_sums.h"

namespace conform {

class RandomBlock {
 public:
  // False if the bound may need more than the squares, so that ProductSums must do the block.
  [[nodiscard]] bool compute(const MatrixSource& a, const MatrixSource& b, const ProductSums::Block& block,
                             const SumError& sum_error);

  // With a stand-in for the sum of sizes, which is too large to matter.
  [[nodiscard]] TermSums at(size_t i) const {
    const double squares = squares_[i] * margin_;
    return {sum_[i], squares > 0 ? most_absolute_ : 0, squares, largest_partial_[i]};
  }

 private:
  std::vector<double> sum_;
  std::vector<double> largest_partial_;
  std::vector<float> squares_;
  double margin_ = 1;
  double most_absolute_ = 0;

  std::vector<double> a_;
  std::vector<double> b_;
  std::vector<float> a_squares_;
  std::vector<float> b_squares_;
};

}  // namespace conform
