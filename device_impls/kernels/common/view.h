// Tensors as kernels receive them. Host code makes these, and addressing.h reads them.
#pragma once

#include <cstdint>

#include "device_impls/kernels/common/arithmetic.h"

namespace conform::kernels {

enum class DType : uint8_t {
  kF16,
  kBf16,
  kF32,
  kS8,
  kU8,
  kS32,
  kBool,
  // The rest reach only an operator that takes_any_dtype.
  kS64,
  kF8E4M3,
  kF8E4M3Fnuz,
  kF8E5M2,
  kF8E5M2Fnuz,
  kF8E8M0,
  kF4E2M1,  // These two are two to a byte, the even element in the low half.
  kS4
};

enum class Layout : uint8_t {
  kRow,
  kCol,
  kChannelsLast,
  kStrided,
  // The rest are tiled, and have no strides.
  kCol32,
  kCol4Interleaved,   // col4_4r2_8c
  kCol32Interleaved,  // col32_2r_4r4
  kVnni4,
  kChw32,
  kChw4,
  kScaleTiles  // 128x4
};

// Counted after axes of extent 1 are dropped and contiguous ones merged.
constexpr int kMaxAxes = 12;

// Takes a row-major logical index to an offset in elements.
struct IndexMap {
  struct Axis {
    Divisor extent;
    int64_t stride;
  };
  int rank;             // At least 1.
  Axis axes[kMaxAxes];  // Innermost first.
};

struct View {
  void* data;  // The first element.
  DType dtype;
  IndexMap map;
};

// A tensor as rows along its last axis.
struct Rows {
  void* data;  // Null for an absent tensor.
  DType dtype;
  int bits;
  int64_t stride;  // Within a row.
  IndexMap map;    // From a row's number to its first element.
};

// A batch of strided matrices.
struct MatrixBatch {
  void* data;
  DType dtype;
  IndexMap batch;
  int64_t row_stride;
  int64_t column_stride;
};

}  // namespace conform::kernels
