#pragma once

#include <cstdint>

#include "device_impls/kernels/engine/stream.h"

namespace conform::kernels {

// The extents of the part of a matrix that shares a scale.
struct ScaleBlock {
  Divisor rows;
  Divisor columns;
};

struct QuantizeProblem {
  Rows codes;  // Dense along each row.
  Rows x;
  Rows scales;
  int64_t tiles_ld;     // If the scales are in 128x4, from one row of tiles to the next. Otherwise 0.
  float* global_scale;  // May be null.
  int64_t m;
  int64_t k;
  ScaleBlock block;
  int64_t blocks;
  Divisor blocks_across;
  bool rounds_up;  // The exponent of an f8e8m0 scale.
};

void launch_quantize(Stream& stream, const QuantizeProblem& problem);

struct ScaledOperand {
  Rows codes;
  Rows scales;
  ScaleBlock block;
  int64_t rows;
};

struct ScaledMmProblem {
  MatrixBatch out;
  ScaledOperand operands[2];  // a and b.
  Rows bias;                  // One row, or absent.
  float* global_scale;        // May be null.
  int64_t k;
  bool scales_sums;  // No scale changes along k, so they are applied to the sums.
};

void launch_scaled_mm(Stream& stream, const ScaledMmProblem& problem);

}  // namespace conform::kernels
