#pragma once

#include <cstdint>

#include "device_impls/kernels/engine/stream.h"

namespace conform::kernels {

enum class Activation : uint8_t { kRelu, kSilu, kGelu, kGeluTanh, kGeluQuick, kTanh, kSigmoid, kSoftplus };

struct ActAndMulProblem {
  Rows out;
  Rows x;  // Its rows are twice as long.
  int64_t rows;
  int64_t length;
  Activation kind;
};

void launch_act_and_mul(Stream& stream, const ActAndMulProblem& problem);

}  // namespace conform::kernels
