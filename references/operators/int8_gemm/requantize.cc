#include "references/operators/int8_gemm/requantize.h"

#include <algorithm>
#include <cmath>

#include "references/primitives/streaming.h"

namespace conform {

Bounded requantize(double sum, double scale, DType dtype, double zero_point) {
  if (dtype == DType::s32) return {sum};
  constexpr double kRoundoff = 0x1p-24;
  const double product = sum * scale;

  // A kernel rounds to f32 twice: the accumulator, and its product with the scale.
  const bool is_exact = static_cast<float>(sum) == sum && std::abs(product) <= 0x1.fffffep127 &&
                        static_cast<float>(product) == product;
  const double two_roundings = (2 + kRoundoff) * kRoundoff * std::abs(product) + 0x1p-150;
  // Past 2^24 a sum fits f32 only by luck, which must not decide what its parts may lose.
  const bool is_small = std::abs(sum) <= 1 / kRoundoff;
  if (is_float(dtype)) return {product, total_bound(product, is_exact && is_small ? 0 : two_roundings)};
  const double rounding = is_exact ? 0 : two_roundings;

  if (std::isnan(product)) return {0, INFINITY};
  // Adding the zero point before rounding, as some kernels do, costs one more rounding. It may not move a
  // tie.
  const bool is_tie = is_exact && std::abs(product - std::trunc(product)) == 0.5;
  const double shift = is_tie || zero_point == 0 ? 0 : kRoundoff * std::abs(product + zero_point);
  const double slack = std::isinf(product) ? 0 : rounding + shift;
  const auto quantize = [&](double x) {
    return std::clamp(std::nearbyint(x) + zero_point, lowest_of(dtype), highest_of(dtype));
  };
  const double low = quantize(product - slack);
  const double high = quantize(product + slack);
  return {(low + high) / 2, (high - low) / 2};
}

}  // namespace conform
