#include "references/matmul/random_block.h"

#include <cmath>

#include "references/simd/f32_sizes.h"
#include "references/simd/vector_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/matmul/random_block.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/simd/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {

void random_bounds_simd(const double* sums, const float* squares, int64_t count, RandomSumError error,
                        double* out) {
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    const auto rss = hn::PromoteTo(d, hn::Sqrt(hn::LoadU(hn::Rebind<float, decltype(d)>(), squares + i)));
    const auto bound = hn::MulAdd(hn::Set(d, error.of_sum), hn::Abs(hn::LoadU(d, sums + i)),
                                  hn::MulAdd(hn::Set(d, error.of_rss), rss, hn::Set(d, error.underflow)));
    hn::StoreU(hn::IfThenElseZero(hn::Gt(rss, hn::Zero(d)), bound), d, out + i);
  });
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(random_bounds_simd);

bool RandomBlock::compute(const MatrixSource& a, const MatrixSource& b, const ProductSums::Block& block,
                          const SumError& sum_error) {
  using Step = ProductSums::Step;
  if (!sum_error.random_form_always_wins() || a.errors || b.errors ||
      sum_error.may_overflow(static_cast<double>(block.depth) * kMostF32Size * kMostF32Size)) {
    return false;
  }
  assign_zeros(values, block.rows * block.columns);
  assign_zeros(squares_, block.rows * block.columns);
  for (int64_t k = 0; k < block.depth; k += Step::kDepth) {
    const Step step(block, k);
    step.read_a(a.values, a_);
    step.read_b(b.values, b_);
    if (k == 0 && all_whole_numbers(a_) && all_whole_numbers(b_)) return false;
    if (!squares_in_f32(a_, a_squares_) || !squares_in_f32(b_, b_squares_)) return false;
    add_product(step.gemm, a_.data(), b_.data(), values.data());
    add_product(step.gemm, a_squares_.data(), b_squares_.data(), squares_.data());
  }
  RandomSumError error = sum_error.random_form();
  // A term may pass through the additions of its own step, and through a few for each of the others.
  error.of_rss *= std::sqrt(f32_margin(Step::kDepth + 4 * ceil_div(block.depth, Step::kDepth) + 8));
  bounds.resize(values.size());
  HWY_DYNAMIC_DISPATCH(random_bounds_simd)(values.data(), squares_.data(), std::ssize(values), error,
                                           bounds.data());
  return true;
}

}  // namespace conform
#endif
