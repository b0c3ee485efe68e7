// The inputs of int8_gemm, by position.
#pragma once

#include <cstddef>

#include "references/formula/operator.h"

namespace conform {

namespace int8_input {
inline constexpr size_t kA = 0;
inline constexpr size_t kB = 1;
inline constexpr size_t kAZeroPoint = 2;
inline constexpr size_t kBZeroPoint = 3;
inline constexpr size_t kBias = 4;
inline constexpr size_t kScale = 5;
}  // namespace int8_input

void evaluate_int8_gemm(const Evaluation& evaluation);

}  // namespace conform
