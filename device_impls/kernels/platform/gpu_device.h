// device.h for CUDA and HIP.
#pragma once

#ifdef CONFORM_PLATFORM_HIP
#include <hip/hip_runtime.h>
// HIP's half type needs the runtime header first.
#include <hip/hip_fp16.h>
#define CONFORM_GPU_API(name) hip##name
#else
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#define CONFORM_GPU_API(name) cuda##name
#endif

#include <cmath>
#include <cstdint>

#define CONFORM_DEVICE __device__ __forceinline__
#define CONFORM_HOST_DEVICE __host__ __device__ __forceinline__
#define CONFORM_OUTLINED inline __device__ __attribute__((noinline))
#define CONFORM_UNROLL _Pragma("unroll")
#define CONFORM_UNROLL_TWICE _Pragma("unroll 2")
#define CONFORM_UNROLL_4_TIMES _Pragma("unroll 4")
#define CONFORM_UNROLL_8_TIMES _Pragma("unroll 8")
#define CONFORM_NO_UNROLL _Pragma("unroll 1")

#include "device_impls/kernels/platform/portable_bits.h"

namespace conform::kernels {

CONFORM_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
CONFORM_DEVICE int block_threads() { return static_cast<int>(blockDim.x); }
CONFORM_DEVICE int wave_size() { return warpSize; }
CONFORM_DEVICE void sync_block() { __syncthreads(); }

template <class T>
CONFORM_DEVICE T wave_xor(T value, int mask) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8);
  int words[sizeof(T) / 4];
  memcpy(words, &value, sizeof value);
  for (int& word : words) {
#ifdef __NVCC__
    word = __shfl_xor_sync(0xffffffffU, word, mask);
#else
    word = __shfl_xor(word, mask);
#endif
  }
  memcpy(&value, words, sizeof value);
  return value;
}

template <class T>
CONFORM_DEVICE T& block_shared() {
  __shared__ T storage;
  return storage;
}

template <class T>
CONFORM_DEVICE T& aligned_as(void* address) {
  return *static_cast<T*>(address);
}

CONFORM_DEVICE float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
CONFORM_DEVICE float larger_magnitude(float a, float b) { return fmaxf(a, fabsf(b)); }
CONFORM_DEVICE uint64_t multiply_high(uint64_t a, uint64_t b) { return __umul64hi(a, b); }

CONFORM_DEVICE uint32_t dot4(uint32_t a, uint32_t b, uint32_t sum) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
  return __dp4a(static_cast<int>(a), static_cast<int>(b), static_cast<int>(sum));
#elif defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || \
    defined(__gfx950__) || defined(__gfx1030__)
  return __builtin_amdgcn_sdot4(static_cast<int>(a), static_cast<int>(b), static_cast<int>(sum), false);
#else
  return dot4_by_bytes(a, b, sum);
#endif
}

CONFORM_DEVICE void add_products(float* sums, float a, const float* b) {
  CONFORM_UNROLL
  for (int i = 0; i < 4; ++i) sums[i] = multiply_add(a, b[i], sums[i]);
}

CONFORM_DEVICE void add_products(uint32_t* sums, uint32_t a, const uint32_t* b) {
  CONFORM_UNROLL
  for (int i = 0; i < 4; ++i) sums[i] = dot4(a, b[i], sums[i]);
}

CONFORM_DEVICE float f16_to_float(uint16_t bits) { return __half2float(__ushort_as_half(bits)); }
CONFORM_DEVICE uint16_t float_to_f16(float value) { return __half_as_ushort(__float2half_rn(value)); }

}  // namespace conform::kernels
