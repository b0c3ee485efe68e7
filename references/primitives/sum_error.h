// The error of a sum in any order, from what its terms' values show. docs/numerics.md derives it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "references/primitives/pattern.h"
#include "references/primitives/precision.h"

namespace conform {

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

// The parts of a sum's bound that depend on no term. docs/numerics.md has the symbols.
struct SumRules {
  double n;
  double worst;        // The worst case, as a share of sum |t|.
  double independent;  // c(n) for terms with no pattern.
  double of_alike;     // What terms that all round alike add to it.
  double operand_error;
  double underflow;
};

// The share of a pattern's terms whose rounding errors add up.
inline double alike_share(const Pattern& pattern) { return std::min(1.0, 1.5 * std::sqrt(pattern.repeats)); }

class SumError {
 public:
  // `products` says that each term is the product of two operands.
  SumError(const Precision& precision, int64_t n, bool products, const Pattern& pattern = {});

  [[nodiscard]] SumError with(const Pattern& pattern) const {
    SumError result = *this;
    result.likely_ = rules_.independent + rules_.of_alike * alike_share(pattern) + pattern.lost;
    result.reach_ = pattern.order > 0 ? 1 + std::sqrt(rules_.n * pattern.order) / 2 : 1;
    return result;
  }
  // Also covers a reference value that add_product summed in f32. It forgets the pattern.
  [[nodiscard]] SumError with_f32_reference() const;

  [[nodiscard]] const SumRules& rules() const { return rules_; }

  [[nodiscard]] bool may_overflow(double absolute) const {
    return absolute > largest_ && std::isfinite(absolute);
  }

  [[nodiscard]] RandomSumError random_form() const {
    return {likely_ + 2 * rules_.operand_error, likely_ * reach_ + 4 * rules_.operand_error,
            rules_.underflow};
  }
  // Where rss t is at most that share of sum |t|, which |sum t| never exceeds.
  [[nodiscard]] bool random_form_always_wins(double rss_share) const {
    return random_form().of_sum + rss_share * random_form().of_rss <= rules_.worst;
  }

  // Infinite if a partial sum may overflow.
  [[nodiscard]] double operator()(const TermSums& t) const {
    if (may_overflow(t.absolute)) return INFINITY;
    if (t.absolute == 0) return 0;
    const double rss = t.absolute < kLeastSquared ? t.absolute : std::sqrt(t.squares);
    const double size = std::abs(t.sum);
    const double likely = likely_ * std::max(size + reach_ * rss, t.largest_partial) +
                          rules_.operand_error * (2 * size + 4 * rss);
    return std::min(rules_.worst * t.absolute, likely) +
           rules_.underflow;  // The first, if the second is NaN.
  }

  // The square of a smaller size may underflow in f64.
  static constexpr double kLeastSquared = 0x1p-480;

 private:
  SumRules rules_;
  double largest_;
  double likely_ = 0;  // The error, as a share of the largest partial sum.
  double reach_ = 1;   // How many times their rss the partial sums may stray from the sum.
};

// How far toward zero a tensor core's truncation moves a sum of n products on average, as a share of it.
inline double truncation_drift(const Precision& precision, int64_t n) {
  return precision.u * static_cast<double>(n) / 8;
}

}  // namespace conform
