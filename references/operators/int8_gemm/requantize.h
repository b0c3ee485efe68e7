// From an s32 sum to int8_gemm's output.
#pragma once

#include "references/primitives/bounded.h"
#include "references/tensor/dtype.h"

namespace conform {

// An 8-bit result that may round either way lies midway between the two.
Bounded requantize(double sum, double scale, DType dtype, double zero_point);

}  // namespace conform
