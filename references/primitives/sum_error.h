// The error of a sum in any order, from what its terms' values show. docs/numerics.md derives it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "references/primitives/precision.h"

namespace conform {

// How far a line of terms is from independent draws. Each member is a share from 0 to 1.
struct Pattern {
  double repeats = 0;  // The chance that two terms round alike when they are added.
  double order = 0;    // Of the sum of squares, the part that position explains, as in sorted terms.
  double mean = 0;     // The part that the mean explains.
  double lost = 0;     // Of the sum of sizes, the part in terms too small to change a partial sum.
};

// `u` is the accumulator's unit roundoff. What is not finite counts as zero.
Pattern pattern_of(std::span<const double> terms, double u);
// Only its `repeats` and `lost`, from a few of n terms whose sizes add up to `absolute`.
Pattern sampled_pattern(int64_t n, double absolute, double u, const std::function<double(int64_t)>& term_at);
// Of the products of two lines' elements.
inline Pattern pattern_of_products(const Pattern& a, const Pattern& b) {
  return {std::min(a.repeats, b.repeats), a.order * b.order + a.order * b.mean + a.mean * b.order,
          a.mean * b.mean, std::min(a.lost + b.lost, 1.0)};
}
// A pattern that covers both.
Pattern worse_of(const Pattern& a, const Pattern& b);

// Over the terms t of one sum.
struct TermSums {
  double sum = 0;
  double absolute = 0;         // Of |t|
  double squares = 0;          // Of t^2
  double largest_partial = 0;  // The largest |partial sum| in their own order, as far as it is known.
};

// The bound on a sum of terms that are not all zero: of_sum |sum t| + of_rss sqrt(sum t^2) + underflow.
struct RandomSumError {
  double of_sum;
  double of_rss;
  double underflow;
};

class SumError {
 public:
  // `products` says that each term is the product of two operands.
  SumError(const Precision& precision, int64_t n, bool products, const Pattern& pattern = {});

  [[nodiscard]] SumError with(const Pattern& pattern) const {
    SumError result = *this;
    result.likely_ = independent_ + u_ * n_ * std::min(1.0, 1.5 * std::sqrt(pattern.repeats)) + pattern.lost;
    result.reach_ = pattern.order > 0 ? 1 + std::sqrt(n_ * pattern.order) / 2 : 1;
    return result;
  }

  [[nodiscard]] bool may_overflow(double absolute) const {
    return absolute > largest_ && std::isfinite(absolute);
  }

  [[nodiscard]] RandomSumError random_form() const {
    return {likely_ + 2 * operand_error_, likely_ * reach_ + 4 * operand_error_, underflow_};
  }
  // Neither |sum t| nor rss t exceeds sum |t|, so this can be known without the terms.
  [[nodiscard]] bool random_form_always_wins() const {
    return random_form().of_sum + random_form().of_rss <= worst_;
  }

  // Infinite if a partial sum may overflow.
  [[nodiscard]] double operator()(const TermSums& t) const {
    if (may_overflow(t.absolute)) return INFINITY;
    if (t.absolute == 0) return 0;
    const double rss = t.absolute < kLeastSquared ? t.absolute : std::sqrt(t.squares);
    const double size = std::abs(t.sum);
    const double likely =
        likely_ * std::max(size + reach_ * rss, t.largest_partial) + operand_error_ * (2 * size + 4 * rss);
    return std::min(worst_ * t.absolute, likely) + underflow_;  // The first, if the second is NaN.
  }

  // The square of a smaller size may underflow in f64.
  static constexpr double kLeastSquared = 0x1p-480;

 private:
  double n_;
  double u_;
  double operand_error_;
  double worst_;
  double independent_;  // `likely_` for terms with no pattern.
  double underflow_;
  double largest_;
  double likely_ = 0;  // The error, as a share of the largest partial sum.
  double reach_ = 1;   // How many times their rss the partial sums may stray from the sum.
};

// How far toward zero a tensor core's truncation moves a sum of n products on average, as a share of it.
inline double truncation_drift(const Precision& precision, int64_t n) {
  return precision.u * static_cast<double>(n) / 8;
}

}  // namespace conform
