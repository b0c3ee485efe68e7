// Counter-based random numbers, bit-identical on every machine and SIMD target.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "references/tensor/shape.h"

namespace conform {

// The finaliser of SplitMix64.
uint64_t mix_bits(uint64_t value);

// A key that depends on `key` and on each byte of the text.
uint64_t derive_key(uint64_t key, std::string_view text);

// 32 random bits for each element of a tensor. They depend on the key and on the element's coordinates, and
// not on the shape.
class RandomBits {
 public:
  // Two sums of 32 bits: the key plus each coordinate times its axis's step.
  struct Counter {
    explicit Counter(uint64_t bits)
        : low(static_cast<uint32_t>(bits)), high(static_cast<uint32_t>(bits >> 32)) {}

    void advance(const Counter& step, int64_t times) {
      low += step.low * static_cast<uint32_t>(times);
      high += step.high * static_cast<uint32_t>(times);
    }

    uint32_t low;
    uint32_t high;
  };

  explicit RandomBits(const Shape& shape);

  // Of a row-major range. Precondition: it is not empty.
  void draw(uint64_t key, int64_t first, int64_t count, uint32_t* out);

 private:
  Shape extents_;  // At least two.
  Shape at_;
  std::vector<Counter> steps_;
  std::vector<uint32_t> high_;
};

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
