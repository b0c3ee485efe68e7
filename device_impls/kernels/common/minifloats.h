// The floats of 8 and 4 bits, in integer and f32 arithmetic that every GPU has.
#pragma once

#include <cstdint>

#include "device_impls/kernels/common/floats.h"

namespace conform::kernels {

constexpr float kNan = __builtin_nanf("");

// A code is a sign, an exponent and a fraction.
struct Minifloat {
  int fraction_bits;
  int bias;
  uint32_t sign;
  uint32_t nan;  // Equal to `sign` in the formats that have no -0. f4e2m1 has none, and gives 0.
  float largest;
  // Any f32 whose bits are greater gets the sign. Without a -0, they are those of minus half the least value.
  uint32_t last_unsigned;
};

// For f4e2m1, and the fp8 types but f8e8m0.
CONFORM_HOST_DEVICE Minifloat minifloat_of(DType dtype) {
  if (dtype == DType::kF8E4M3) return {3, 7, 0x80, 0x7f, 448, 0x7fffffff};
  if (dtype == DType::kF8E4M3Fnuz) return {3, 8, 0x80, 0x80, 240, 0xba000000};
  if (dtype == DType::kF8E5M2) return {2, 15, 0x80, 0x7f, 57344, 0x7fffffff};
  if (dtype == DType::kF8E5M2Fnuz) return {2, 16, 0x80, 0x80, 57344, 0xb6800000};
  return {1, 1, 0x8, 0, 6, 0x7fffffff};
}

CONFORM_DEVICE float decode(const Minifloat& format, uint32_t code) {
  constexpr uint32_t kE5M2Infinity = 0x7c;
  const uint32_t magnitude = code & (format.sign - 1);
  // With its fields where f32 has them, a code is right but for the bias, even if it is subnormal.
  float value =
      bits_as<float>(magnitude << (23 - format.fraction_bits)) * bits_as<float>((254 - format.bias) << 23);
  if (value > format.largest) value = magnitude == kE5M2Infinity ? kInfinity : kNan;
  if (code == format.sign && code == format.nan) value = kNan;
  return code == magnitude ? value : -value;
}

// Rounds to nearest, ties to even, and saturates. `value` is not NaN.
CONFORM_DEVICE uint32_t encode(const Minifloat& format, float value) {
  const int dropped = 23 - format.fraction_bits;
  const uint32_t least_normal = (128 - format.bias) << 23;
  const float magnitude = fminf(fabsf(value), format.largest);
  const uint32_t binade = greater(bits_as<uint32_t>(magnitude) & 0x7f800000U, least_normal);
  // Floats just above this one are spaced as the format's are in the binade, so the addition rounds.
  const uint32_t above = binade + (dropped << 23);
  const uint32_t steps = bits_as<uint32_t>(magnitude + bits_as<float>(above)) - above;
  const uint32_t code = steps + ((binade - least_normal) >> dropped);
  return bits_as<uint32_t>(value) > format.last_unsigned ? code | format.sign : code;
}

CONFORM_DEVICE float decode_e8m0(uint32_t code) {
  if (code == 0) return 0x1p-127F;
  return code == 0xff ? kNan : bits_as<float>(code << 23);
}

}  // namespace conform::kernels
