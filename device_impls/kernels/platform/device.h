// The portability header: all that a kernel may ask of the hardware. CUDA and HIP are in gpu_device.h, and
// the CPU executor in sim_device.h. Both give:
//
//   CONFORM_DEVICE                   Marks a device function, which is inlined.
//   CONFORM_HOST_DEVICE              Marks one that the host may call too.
//   CONFORM_OUTLINED                 Marks one that is compiled once and called, to save compile time.
//   thread_index(), block_threads()  The thread's place in its block, and the block's size.
//   wave_size()                      32 or 64. Only device code knows which.
//   sync_block()                     A barrier that every thread of the block must reach.
//   wave_xor(value, mask)            The value of lane `lane ^ mask`. The whole wave must call it.
//   block_shared<T>()                The block's one shared T, uninitialised.
//   aligned_as<T>(pointer)           The T at an address that is aligned for it.
//   multiply_add(a, b, c)            a * b + c, which may be fused.
//   larger_magnitude(a, b)           The greater of `a` and |b|, or `a` if b is NaN. `a` is not NaN.
//   multiply_high(a, b)              The upper 64 bits of the product.
//   dot4(a, b, c)                    c plus the dot product of four signed bytes, wrapping.
//   add_products(sums, a, b)         multiply_add or dot4 of `a` with each of four neighbours at `b`.
//   f16_to_float(), float_to_f16()   The second rounds to nearest, ties to even.
#pragma once

#if defined(CONFORM_PLATFORM_CUDA) || defined(CONFORM_PLATFORM_HIP)
#define CONFORM_PLATFORM_GPU
#include "device_impls/kernels/platform/gpu_device.h"  // IWYU pragma: export
#else
#include "device_impls/kernels/platform/sim_device.h"  // IWYU pragma: export
#endif

namespace conform::kernels {

template <class T>
CONFORM_DEVICE T lesser(T a, T b) {
  return b < a ? b : a;
}

// Returns `a` if `b` is NaN.
template <class T>
CONFORM_DEVICE T greater(T a, T b) {
  return b > a ? b : a;
}

// How much of a tile of `tile` elements lies within the `remaining` ones.
CONFORM_DEVICE int live_part(int64_t remaining, int tile) {
  return static_cast<int>(lesser<int64_t>(remaining, tile));
}

}  // namespace conform::kernels
