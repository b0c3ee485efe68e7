#pragma once

#include <cstdint>

#include "device_impls/kernels/engine/stream.h"

namespace conform::kernels {

// A row of x is one head of one token. The output may be in x's memory.
struct RopeProblem {
  Rows out;
  Rows x;
  Rows cos;
  Rows sin;
  View positions;
  int64_t rows;
  Divisor heads;
  int64_t head_size;
  int64_t pairs;
  bool interleaved;
};

void launch_rope(Stream& stream, const RopeProblem& problem);

}  // namespace conform::kernels
