// Counter-based random numbers, bit-identical on every machine and SIMD target.
#pragma once

#include <cstdint>
#include <string_view>

#include "references/tensor/shape.h"

namespace conform {

// The finaliser of SplitMix64.
uint64_t mix_bits(uint64_t value);

// A key that depends on `key` and on each byte of the text.
uint64_t derive_key(uint64_t key, std::string_view text);

// 32 random bits for each element of a row-major range. They depend on the key and on the element's
// coordinates, and not on the shape.
void random_bits(uint64_t key, const Shape& shape, int64_t first, int64_t count, uint32_t* out);

// The low byte of lowest + floor(bits * range / 2^32). Precondition: range <= 256.
void bits_to_bytes(const uint32_t* bits, int64_t count, uint32_t lowest, uint32_t range, uint8_t* out);

// centre + spread * x, held within [lowest, highest].
struct Scaling {
  float centre;
  float spread;
  float lowest;
  float highest;
};

// x is uniform on [-1, 1].
void bits_to_uniform(const uint32_t* bits, int64_t count, const Scaling& scaling, float* out);
// x is standard normal to within 0.3%, out to 5.4 deviations.
void bits_to_normal(const uint32_t* bits, int64_t count, const Scaling& scaling, float* out);

}  // namespace conform
