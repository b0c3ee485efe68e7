// Float elements of any dtype, as f32. The dtype is a run-time value: every thread takes the same branch,
// and each kernel is compiled once and not three times.
#pragma once

#include <cstdint>

#include "device_impls/kernels/common/addressing.h"

namespace conform::kernels {

constexpr float kInfinity = __builtin_huge_valf();

CONFORM_DEVICE bool is_nan(float value) { return (bits_as<uint32_t>(value) & 0x7fffffffU) > 0x7f800000U; }

// For f16 and bf16.
CONFORM_DEVICE float widen(DType dtype, uint16_t bits) {
  return dtype == DType::kF16 ? f16_to_float(bits) : bits_as<float>(uint32_t{bits} << 16);
}

// For f16 and bf16. Rounds to nearest, ties to even.
CONFORM_DEVICE uint16_t narrow(DType dtype, float value) {
  if (dtype == DType::kF16) return float_to_f16(value);
  const auto bits = bits_as<uint32_t>(value);
  if (is_nan(value)) return 0x7fff;  // Rounding could turn a NaN into a number.
  return static_cast<uint16_t>((bits + 0x7fffU + ((bits >> 16) & 1U)) >> 16);
}

CONFORM_DEVICE float load_float(void* data, DType dtype, int64_t offset) {
  return dtype == DType::kF32 ? element<float>(data, offset) : widen(dtype, element<uint16_t>(data, offset));
}

CONFORM_DEVICE void store_float(void* data, DType dtype, int64_t offset, float value) {
  if (dtype == DType::kF32) {
    element<float>(data, offset) = value;
  } else {
    element<uint16_t>(data, offset) = narrow(dtype, value);
  }
}

}  // namespace conform::kernels
