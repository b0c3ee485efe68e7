#include "references/primitives/random_block.h"

#include <type_traits>

#include "references/primitives/simd/f32_sizes.h"
#include "references/primitives/simd/vector_math.h"

namespace conform {

namespace {

// Whatever relates two such lines, their products' rss is from an eighth of what their norms suggest to 2.5
// times that: the angle between their sizes is at most the sum of their angles to a line of ones, and
// Cauchy's inequality holds.
bool do_norms_suffice(const Pattern& a, const Pattern& b) {
  return std::cos(std::acos(1 - a.sparsity) + std::acos(1 - b.sparsity)) >= 0.125 && a.spread * b.spread <= 5;
}

}  // namespace

template <class Real>
bool RandomBlock<Real>::read_and_sum_sizes(const MatrixSource& a, const MatrixSource& b,
                                           const ProductSums::Step& step) {
  step.read_b(b.values, dense_);
  if (squares_.empty()) {
    pack_panels(step.gemm, dense_.data(), step.block.b_is_transposed, values_[1]);
    step.read_a(a.values, values_[0]);
    return true;
  }
  const Power power = absolute_.empty() ? Power::second : Power::first;
  if (!pack_with_sizes(step.gemm, dense_, step.block.b_is_transposed, power, values_[1], sizes_[1]))
    return false;
  step.read_a(a.values, values_[0]);
  if (!sizes_in_f32(values_[0], power, sizes_[0])) return false;
  if (power == Power::first) {
    add_product(step.gemm, sizes_[0].data(), sizes_[1].data(), absolute_.data());
    for (std::vector<float>& sizes : sizes_) square_sizes(sizes);
  }
  add_product(step.gemm, sizes_[0].data(), sizes_[1].data(), squares_.data());
  return true;
}

template <class Real>
bool RandomBlock<Real>::compute(const MatrixSource& a, const MatrixSource& b, const ProductSums::Block& block,
                                const SumError& sum_error, const std::array<Pattern, 2>& patterns) {
  using Step = ProductSums::Step;
  if (a.errors || b.errors || block.depth == 0 ||
      sum_error.may_overflow(static_cast<double>(block.depth) * kMostF32Size * kMostF32Size))
    return false;
  const bool norms_suffice = do_norms_suffice(patterns[0], patterns[1]);
  // The sum of their sizes is then at least an eighth of what the norms suggest too.
  const double rss_share = norms_suffice ? std::min(1.0, 2.5 * 8 / std::sqrt(block.depth)) : 1;
  const bool needs_absolute =
      !sum_error.with(pattern_of_products(patterns[0], patterns[1])).random_form_always_wins(rss_share);
  const bool estimates = std::is_same_v<Real, float> && !needs_absolute && norms_suffice;
  const auto count = static_cast<size_t>(block.rows * block.columns);
  sum_.resize(count);
  assign_zeros(largest_partial_, std::ssize(sum_));
  squares_.resize(estimates ? 0 : count);
  absolute_.resize(needs_absolute ? count : 0);
  for (int64_t k = 0; k < block.depth; k += Step::kDepth) {
    Step step(block, k);
    step.gemm.overwrites = k == 0;
    if (k > 0) keep_largest_sizes(sum_, largest_partial_);
    if (!read_and_sum_sizes(a, b, step)) return false;
    if (k == 0 && all_whole_numbers(values_[0]) && all_whole_numbers(values_[1])) return false;
    add_product(step.gemm, values_[0].data(), values_[1].data(), sum_.data());
  }
  rules_ = (std::is_same_v<Real, float> ? sum_error.with_f32_reference() : sum_error).rules();
  margin_ = f32_margin(kGemmRun + ceil_div(block.depth, kGemmRun) + 8);
  return true;
}

template <class Real>
void RandomBlock<Real>::write_row(int64_t row, const Pattern& pattern, const ColumnPatterns& columns,
                                  const Planes<double>& out) const {
  const int64_t at = row * std::ssize(columns.alike);
  const auto if_any = [&](const std::vector<float>& sums) {
    return sums.empty() ? nullptr : sums.data() + at;
  };
  bound_products(ProductRow<Real>{sum_.data() + at, largest_partial_.data() + at, if_any(squares_),
                                  if_any(absolute_), margin_, pattern},
                 columns, rules_, out);
}

template class RandomBlock<double>;
template class RandomBlock<float>;

}  // namespace conform
