#pragma once

#include <cstdint>

#include "device_impls/kernels/engine/stream.h"

namespace conform::kernels {

// An output may be in the memory of an input.
struct RmsNormProblem {
  Rows out;
  Rows total;  // x + residual. This and the residual are both absent, or neither.
  Rows x;
  Rows residual;
  Rows weight;  // One row, or absent.
  int64_t rows;
  int64_t length;
  float eps;
  float weight_offset;
};

void launch_rms_norm(Stream& stream, const RmsNormProblem& problem);

}  // namespace conform::kernels
