#include "references/primitives/precision.h"

#include <algorithm>

namespace conform {
namespace {

const FloatFormat& widened(const FloatFormat& format) { return format.is_storage_only() ? kBf16 : format; }

}  // namespace

Precision::Precision(const FloatFormat& dtype, const FloatFormat& accumulator,
                     const FloatFormat& intermediate)
    : u(accumulator.unit_roundoff() * (accumulator.digits >= kF64.digits ? 2 : 1)),
      h(intermediate.digits < std::max(kF32.digits, dtype.digits) ? intermediate.unit_roundoff() : 0),
      tau(std::max(widened(dtype).smallest_subnormal(), intermediate.smallest_subnormal()) / 2),
      operand_error(intermediate.digits < dtype.digits ? 2 * intermediate.unit_roundoff() : 0),
      has_16_bit_operands(std::min(dtype.digits, intermediate.digits) < kF32.digits),
      lost_in_products(dtype.is_storage_only() ? 48 * kFp22.unit_roundoff() : 0),
      accumulator(accumulator) {}

const FloatFormat& default_intermediate(DType dtype) {
  return is_float(dtype) ? widened(format_of(dtype)) : kF32;
}

Precision default_precision(DType dtype) {
  const FloatFormat& format = is_float(dtype) ? format_of(dtype) : kF32;
  return {format, format.digits > kF32.digits ? format : kF32, default_intermediate(dtype)};
}

}  // namespace conform
