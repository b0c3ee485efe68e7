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
bool RandomBlock<Real>::pack_b(const TensorReader& b, const ProductSums::Step& step) {
  const bool is_transposed = step.block.b_is_transposed;
  step.read_b(b, dense_);
  if (const int64_t k = step.k + step.gemm.depth; k < step.block.depth) {
    const Patch next = ProductSums::Step(step.block, k).of_b();
    b.read_ahead(next.offset, next.rows, next.columns, next.row_step);
  }
  if (squares_.empty()) {
    pack_panels(step.gemm, dense_.data(), is_transposed, panels_);
    return true;
  }
  if (absolute_.empty())
    return pack_with_sizes(step.gemm, dense_, is_transposed, Power::second, panels_, b_squares_);
  if (!pack_with_sizes(step.gemm, dense_, is_transposed, Power::first, panels_, b_sizes_)) return false;
  b_squares_ = b_sizes_;
  square_sizes(b_squares_);
  return true;
}

template <class Real>
bool RandomBlock<Real>::add_terms(const TensorReader& a, const ProductSums::Step& step) {
  constexpr int64_t kRowsAtOnce = 48;
  const ProductSums::Block& block = step.block;
  Gemm gemm = step.gemm;
  gemm.overwrites = step.k == 0;
  for (int64_t row = 0; row < block.rows; row += kRowsAtOnce) {
    gemm.rows = std::min(kRowsAtOnce, block.rows - row);
    a.block(block.a_first + row * block.depth + step.k, gemm.rows, gemm.depth, block.depth, rows_);
    const int64_t next = row + gemm.rows < block.rows ? row + gemm.rows : 0;
    if (const int64_t k = next > 0 ? step.k : step.k + gemm.depth; k < block.depth) {
      a.read_ahead(block.a_first + next * block.depth + k, std::min(kRowsAtOnce, block.rows - next),
                   std::min(gemm.depth, block.depth - k), block.depth);
    }
    const int64_t at = row * block.columns;
    if (step.k > 0) keep_largest_sizes(&sum_[at], gemm.rows * block.columns, &largest_partial_[at]);
    add_product(gemm, rows_.data(), panels_.data(), &sum_[at]);
    if (squares_.empty()) continue;
    if (!sizes_in_f32(rows_, absolute_.empty() ? Power::second : Power::first, a_sizes_)) return false;
    if (!absolute_.empty()) {
      add_product(gemm, a_sizes_.data(), b_sizes_.data(), &absolute_[at]);
      square_sizes(a_sizes_);
    }
    add_product(gemm, a_sizes_.data(), b_squares_.data(), &squares_[at]);
  }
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
    const Step step(block, k);
    if (!pack_b(b.values, step)) return false;
    if (k == 0 && all_whole_numbers(panels_)) {
      step.read_a(a.values, rows_);
      if (all_whole_numbers(rows_)) return false;
    }
    if (!add_terms(a.values, step)) return false;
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
