// One element with its error, and how arithmetic carries that error. docs/numerics.md has the rule.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace conform {

struct Bounded {
  double value = 0;    // Exact.
  double error = 0;    // How far off a correct kernel may be. Infinite if correct kernels disagree.
  double typical = 0;  // The usual size of that error, or kOverflowed.
};

// How many typical errors make a bound.
inline constexpr double kDeviations = 6;
// As `typical`, with an infinite error: a kernel holds about the value, or the infinity of its sign.
inline constexpr double kOverflowed = -1;

inline bool has_overflowed(const Bounded& x) { return x.typical == kOverflowed; }
inline Bounded unbounded(double value) { return {value, INFINITY, INFINITY}; }

// Takes the smaller of the worst case and kDeviations typical errors. An infinity or NaN is exact or
// unbounded.
inline Bounded bounded(double value, double worst, double typical) {
  if (!(worst < INFINITY)) return unbounded(value);
  if (!std::isfinite(value)) return {value};
  const double error = kDeviations * typical < worst ? kDeviations * typical : worst;
  return {value, error, typical < error ? typical : error};
}

// Quicker than std::hypot. Where the squares underflow, it is the larger of the two.
inline double in_quadrature(double a, double b) { return std::max({std::sqrt(a * a + b * b), a, b}); }

// Adds an error that is spread evenly up to `most`, and independent of the earlier ones.
inline Bounded with_error(const Bounded& x, double most) {
  if (std::isinf(x.error) || !std::isfinite(x.value)) return x;
  return bounded(x.value, x.error + most, in_quadrature(x.typical, most * std::numbers::inv_sqrt3));
}

// What an operand's error adds to its product with another operand. One with an infinite error may be
// infinite itself, so not even a zero bounds the product.
inline double times(double error, double magnitude) {
  if (error == 0 || std::isinf(error)) return error;
  return magnitude == 0 ? 0 : error * magnitude;
}

inline Bounded operator-(const Bounded& x) { return {-x.value, x.error, x.typical}; }

// The errors of two operands add linearly, since they may share a cause.
inline Bounded operator+(const Bounded& a, const Bounded& b) {
  const double value = a.value + b.value;
  const auto dominates = [](const Bounded& x, const Bounded& y) {
    return has_overflowed(x) && std::abs(y.value) + y.error < std::abs(x.value) / 8;
  };
  if (dominates(a, b) || dominates(b, a)) return {value, INFINITY, kOverflowed};
  return bounded(value, a.error + b.error, a.typical + b.typical);
}

inline Bounded operator*(const Bounded& a, const Bounded& b) {
  const double value = a.value * b.value;
  const double a_size = std::abs(a.value);
  const double b_size = std::abs(b.value);
  if (std::isinf(a.error) || std::isinf(b.error)) return unbounded(value);
  if (std::isnan(a.value) || std::isnan(b.value)) return {value};
  // An infinity stays one unless the other factor may be zero.
  if (std::isinf(value) && a.error < a_size && b.error < b_size) return {value};
  return bounded(value, times(a.error, b_size + b.error) + times(b.error, a_size),
                 times(a.typical, b_size + b.error) + times(b.typical, a_size));
}

inline Bounded operator/(const Bounded& a, const Bounded& b) {
  const double value = a.value / b.value;
  if (a.error + b.error == 0 || (std::isnan(b.value) && a.error + b.error < INFINITY)) return {value};
  if (has_overflowed(b) && std::isfinite(value)) {
    const double error = 2 * (std::abs(value) + a.error / std::abs(b.value));
    return bounded(value, error, error);
  }
  if (b.value == 0 && b.error == 0 && a.error < std::abs(a.value)) return {value};
  const double least = std::abs(b.value) - b.error;
  if (!(least > 0)) return unbounded(value);
  const double size = std::isfinite(value) ? std::abs(value) : 0;
  return bounded(value, (a.error + size * b.error) / least, (a.typical + size * b.typical) / least);
}

// NaN if either is.
inline Bounded larger(const Bounded& a, const Bounded& b) {
  const double value = a.value > b.value || std::isnan(a.value) ? a.value : b.value;
  if (std::isinf(a.error) || std::isinf(b.error)) return unbounded(value);
  const bool a_may_win = a.value + a.error >= b.value - b.error;
  const bool b_may_win = b.value + b.error >= a.value - a.error;
  return bounded(value, std::max(a_may_win ? a.error : 0, b_may_win ? b.error : 0),
                 std::max(a_may_win ? a.typical : 0, b_may_win ? b.typical : 0));
}

// Either outcome of a choice that the bounds leave open. `taken` is the exact one.
inline Bounded either(const Bounded& taken, const Bounded& other) {
  const bool are_equal = taken.value == other.value || (std::isnan(taken.value) && std::isnan(other.value));
  const double error =
      std::max(taken.error, (are_equal ? 0 : std::abs(taken.value - other.value)) + other.error);
  return are_equal || std::isfinite(taken.value - other.value) ? bounded(taken.value, error, error)
                                                               : unbounded(taken.value);
}

}  // namespace conform
