#include "references/primitives/precision.h"

#include <algorithm>

namespace conform {

Precision::Precision(const FloatFormat& dtype, const FloatFormat& accumulator,
                     const FloatFormat& intermediate)
    : u(accumulator.unit_roundoff() * (accumulator.digits >= kF64.digits ? 2 : 1)),
      h(intermediate.digits < std::max(kF32.digits, dtype.digits) ? intermediate.unit_roundoff() : 0),
      tau(std::max(dtype.smallest_subnormal(), intermediate.smallest_subnormal()) / 2),
      operand_error(intermediate.digits < dtype.digits ? 2 * intermediate.unit_roundoff() : 0),
      has_16_bit_operands(std::min(dtype.digits, intermediate.digits) < kF32.digits),
      accumulator(accumulator) {}

Precision default_precision(DType dtype) {
  const FloatFormat& format = is_float(dtype) ? format_of(dtype) : kF32;
  return {format, format.digits > kF32.digits ? format : kF32, format};
}

}  // namespace conform
