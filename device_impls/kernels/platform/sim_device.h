// device.h for the CPU executor.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "device_impls/sim/thread.h"

#define CONFORM_DEVICE inline
#define CONFORM_HOST_DEVICE inline
#define CONFORM_OUTLINED inline __attribute__((noinline))
#define CONFORM_UNROLL _Pragma("GCC unroll 8")
#define CONFORM_UNROLL_TWICE
#define CONFORM_UNROLL_4_TIMES
#define CONFORM_UNROLL_8_TIMES
#define CONFORM_NO_UNROLL

#include "device_impls/kernels/platform/portable_bits.h"

namespace conform::kernels {

inline int thread_index() { return sim::registers.thread; }
inline int block_threads() { return sim::registers.threads; }
inline int wave_size() { return sim::registers.wave_size; }
inline void sync_block(sim::Site site = sim::Site::here()) { sim::barrier(site); }

template <class T>
T wave_xor(T value, int mask, sim::Site site = sim::Site::here()) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8);
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = sim::shuffle_xor(bits, mask, site);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
T& block_shared() {
  return sim::shared<T>();
}

// A GPU traps on a misaligned access, where a CPU would often forgive it.
template <class T>
T& aligned_as(void* address, sim::Site site = sim::Site::here()) {
  if (reinterpret_cast<uintptr_t>(address) % alignof(T) != 0) sim::trap("a misaligned address", site);
  return *static_cast<T*>(address);
}

inline float multiply_add(float a, float b, float c) { return (a * b) + c; }
inline float larger_magnitude(float a, float b) { return std::fabs(b) > a ? std::fabs(b) : a; }

inline uint64_t multiply_high(uint64_t a, uint64_t b) {
  return static_cast<uint64_t>((static_cast<__uint128_t>(a) * b) >> 64);
}

inline uint32_t dot4(uint32_t a, uint32_t b, uint32_t sum) { return dot4_by_bytes(a, b, sum); }

// Clang ignores `aligned` on an alias, and would use an aligned instruction for a cast pointer.
template <class Vector>
Vector load_unaligned(const void* address) {
  Vector vector;
  std::memcpy(&vector, address, sizeof vector);
  return vector;
}

// These two are most of the arithmetic in a run, and the compiler does not vectorise them by itself.
inline void add_products(float* sums, float a, const float* b) {
  using Floats = float __attribute__((vector_size(16)));
  const Floats totals = load_unaligned<Floats>(sums) + a * load_unaligned<Floats>(b);
  std::memcpy(sums, &totals, sizeof totals);
}

inline void add_products(uint32_t* sums, uint32_t a, const uint32_t* b) {
  using Words = uint32_t __attribute__((vector_size(16)));
  using SignedWords = int32_t __attribute__((vector_size(16)));
  using Halves = int16_t __attribute__((vector_size(16)));
  const Words left{a, a, a, a};
  const auto right = load_unaligned<Words>(b);
  // The product of two signed bytes fits in 16 bits.
  const auto high_byte_products = [](Words x, Words y) {
    const auto products = Words((Halves(x) >> 8) * (Halves(y) >> 8));
    return Words((SignedWords(products) >> 16) + (SignedWords(products << 16) >> 16));
  };
  const Words totals = load_unaligned<Words>(sums) + high_byte_products(left, right) +
                       high_byte_products(left << 8, right << 8);
  std::memcpy(sums, &totals, sizeof totals);
}

inline float f16_to_float(uint16_t bits) {
  const uint32_t sign = (bits & 0x8000U) << 16;
  const uint32_t magnitude = bits & 0x7fffU;
  if (magnitude >= 0x7c00) return bits_as<float>(sign | 0x7f800000U | (magnitude << 13));
  if (magnitude >= 0x0400) return bits_as<float>(sign | ((magnitude << 13) + ((127U - 15) << 23)));
  return bits_as<float>(sign | bits_as<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F));
}

inline uint16_t float_to_f16(float value) {
  const uint32_t sign = (bits_as<uint32_t>(value) >> 16) & 0x8000U;
  const float magnitude = std::fabs(value);
  if (std::isnan(value)) return 0x7fff;
  if (magnitude >= 65520.0F) return static_cast<uint16_t>(sign | 0x7c00U);
  if (magnitude < 0x1p-14F) {
    // Floats just above one half are spaced as f16's subnormals are, so the addition does the rounding.
    return static_cast<uint16_t>(sign | (bits_as<uint32_t>(magnitude + 0.5F) - bits_as<uint32_t>(0.5F)));
  }
  const uint32_t rebased = bits_as<uint32_t>(magnitude) - ((127U - 15) << 23);
  return static_cast<uint16_t>(sign | ((rebased + 0xfffU + ((rebased >> 13) & 1U)) >> 13));
}

}  // namespace conform::kernels
