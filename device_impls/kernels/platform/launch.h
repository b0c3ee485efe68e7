// Launching a kernel. A kernel is a device function `void kernel(const Parameters&, int64_t block)`.
#pragma once

#include <cstdint>

#include "device_impls/kernels/common/arithmetic.h"
#include "device_impls/kernels/engine/refusal.h"
#include "device_impls/kernels/engine/stream.h"
#include "device_impls/kernels/platform/device.h"

#ifndef CONFORM_PLATFORM_GPU
#include "device_impls/sim/launch.h"
#endif

namespace conform::kernels {

constexpr int kMaxBlockThreads = 256;
// A whole number of waves on every GPU.
constexpr int kMinBlockThreads = 64;

// nvcc keeps a kernel to few enough registers that a multiprocessor holds this many blocks of this size.
struct Occupancy {
  int threads = kMaxBlockThreads;
  int blocks = 0;  // 0 leaves it to the compiler.
};

template <class Parameters>
struct Arguments {
  Parameters parameters;
  int64_t blocks;
};

#ifdef CONFORM_PLATFORM_GPU

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
// Without this, indexing an array in the parameters may copy them all to each thread's stack.
#define CONFORM_GRID_CONSTANT __grid_constant__
#else
#define CONFORM_GRID_CONSTANT
#endif

#ifdef __NVCC__
#define CONFORM_LAUNCH_BOUNDS(threads, blocks) __launch_bounds__(threads, blocks)
#else
// On AMD the second bound counts waves, and the register files differ.
#define CONFORM_LAUNCH_BOUNDS(threads, blocks) __launch_bounds__(threads)
#endif

template <auto kKernel, int kThreads, int kBlocks, class Parameters>
__global__ void CONFORM_LAUNCH_BOUNDS(kThreads, kBlocks)
    kernel_entry(const CONFORM_GRID_CONSTANT Arguments<Parameters> arguments) {
  const int64_t block = (int64_t{blockIdx.y} * gridDim.x) + blockIdx.x;
  if (block < arguments.blocks) kKernel(arguments.parameters, block);
}

// Throws Refusal if the last launch was not accepted.
void check_launch(const char* name);

#else

template <auto kKernel, class Parameters>
void kernel_entry(const void* untyped) {
  const auto& arguments = *static_cast<const Arguments<Parameters>*>(untyped);
  const int64_t block = (int64_t{sim::registers.block.y} * sim::registers.grid.x) + sim::registers.block.x;
  if (block < arguments.blocks) kKernel(arguments.parameters, block);
}

// Throws Refusal if the kernel faults.
void simulate(Device& device, const char* name, const sim::Launch& launch);

#endif

// Runs kKernel for each block number under `blocks`, which are folded into a grid that any GPU takes.
// `threads` is a multiple of kMinBlockThreads, up to kOccupancy's. `name` goes in the report.
template <auto kKernel, Occupancy kOccupancy = Occupancy{}, class Parameters>
void launch(Stream& stream, const char* name, int64_t blocks, int threads, const Parameters& parameters) {
  constexpr int64_t kMaxGridExtent = 65535;
  if (blocks == 0) return;
  if (blocks > kMaxGridExtent * kMaxGridExtent)
    unsupported("the call needs more blocks than a grid can have");
  const auto rows = static_cast<unsigned>(ceil_divide(blocks, kMaxGridExtent));
  const auto columns = static_cast<unsigned>(ceil_divide(blocks, rows));
  const Arguments<Parameters> arguments{parameters, blocks};
#ifdef CONFORM_PLATFORM_GPU
  kernel_entry<kKernel, kOccupancy.threads, kOccupancy.blocks, Parameters>
      <<<dim3(columns, rows), threads>>>(arguments);
  check_launch(name);
#else
  simulate(stream.device(), name,
           {{columns, rows}, threads, kernel_entry<kKernel, Parameters>, &arguments, sizeof arguments});
#endif
  stream.record_launch(name);
}

// Runs kKernel with at least `items` threads, for a kernel in which each takes its item_index().
template <auto kKernel, class Parameters>
void launch_items(Stream& stream, const char* name, int64_t items, const Parameters& parameters) {
  const int threads = items <= kMinBlockThreads ? kMinBlockThreads : kMaxBlockThreads;
  launch<kKernel>(stream, name, ceil_divide(items, threads), threads, parameters);
}

CONFORM_DEVICE int64_t item_index(int64_t block) { return (block * block_threads()) + thread_index(); }

}  // namespace conform::kernels
