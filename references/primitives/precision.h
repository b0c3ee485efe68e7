// The arithmetic that a correct kernel may use. docs/numerics.md explains the symbols.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

#include "references/tensor/dtype.h"

namespace conform {

struct Precision {
  // For operands of `dtype`, summed in `accumulator`, with other values rounded to `intermediate`.
  Precision(const FloatFormat& dtype, const FloatFormat& accumulator, const FloatFormat& intermediate);

  // The relative error of rounding a step's result.
  [[nodiscard]] double rounding() const { return std::max(u, h); }
  // GPUs may flush a smaller result to zero.
  [[nodiscard]] double flushed() const {
    return std::ldexp(1.0, std::min(accumulator.min_exponent, kF32.min_exponent));
  }

  double u;    // Unit roundoff of the accumulator. For f64 it is doubled, to cover the reference's own error.
  double h;    // Unit roundoff of intermediates, or 0 if they are as wide as f32.
  double tau;  // The most that rounding an intermediate near zero can lose.
  // Relative error of an operand, where intermediates are narrower than the dtype. TF32 truncates.
  double operand_error;
  bool has_16_bit_operands;
  // The share of |sum t| + rss t that a sum of products may lose besides. fp8 tensor cores keep 14 bits of
  // each run of about 128 terms.
  double lost_in_products;
  FloatFormat accumulator;
  // Otherwise a fixed tolerance replaces the bound, so the reference can have no error of its own.
  bool uses_bounds = true;
};

// By the narrowest float dtype that a step depends on.
using PrecisionOf = std::function<Precision(DType dtype)>;

// The dtype itself, or bf16 for a narrower float, or f32 for whole numbers.
const FloatFormat& default_intermediate(DType dtype);
// Sums in f32, or in f64 for f64.
Precision default_precision(DType dtype);

inline constexpr double kSmallExponent = 0.01;
// An upper bound on expm1(d) for d >= 0, quick and tight where d is small.
inline double expm1_at_most(double d) { return d < kSmallExponent ? d + d * d : std::expm1(d); }
// A lower bound on exp(-d), likewise.
inline double exp_minus_at_least(double d) { return d < kSmallExponent ? 1 - d : std::exp(-d); }

}  // namespace conform
