#include "references/primitives/random_block.h"

#include <cmath>

#include "references/primitives/simd/f32_sizes.h"
#include "references/primitives/simd/vector_math.h"

namespace conform {

bool RandomBlock::compute(const MatrixSource& a, const MatrixSource& b, const ProductSums::Block& block,
                          const SumError& sum_error) {
  using Step = ProductSums::Step;
  most_absolute_ = static_cast<double>(block.depth) * kMostF32Size * kMostF32Size;
  if (!sum_error.random_form_always_wins() || a.errors || b.errors || sum_error.may_overflow(most_absolute_))
    return false;
  assign_zeros(sum_, block.rows * block.columns);
  assign_zeros(largest_partial_, block.rows * block.columns);
  assign_zeros(squares_, block.rows * block.columns);
  for (int64_t k = 0; k < block.depth; k += Step::kDepth) {
    const Step step(block, k);
    for (size_t i = 0; k > 0 && i < sum_.size(); ++i)
      largest_partial_[i] = std::max(largest_partial_[i], std::abs(sum_[i]));
    step.read_a(a.values, a_);
    step.read_b(b.values, b_);
    if (k == 0 && all_whole_numbers(a_) && all_whole_numbers(b_)) return false;
    if (!squares_in_f32(a_, a_squares_) || !squares_in_f32(b_, b_squares_)) return false;
    add_product(step.gemm, a_.data(), b_.data(), sum_.data());
    add_product(step.gemm, a_squares_.data(), b_squares_.data(), squares_.data());
  }
  // A term may pass through the additions of its own step, and through a few for each of the others.
  margin_ = f32_margin(Step::kDepth + 4 * ceil_div(block.depth, Step::kDepth) + 8);
  return true;
}

}  // namespace conform
