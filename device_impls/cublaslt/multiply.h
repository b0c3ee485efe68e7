// A product through cublasLtMatmul, with the algorithm that the heuristic puts first.
#pragma once

#include <cstdint>
#include <optional>

#include "device_impls/adapter/product.h"
#include "device_impls/cublaslt/library.h"

namespace conform::cublaslt {

struct Scales {
  const void* data;
  int32_t mode;  // A cublasLtMatmulMatrixScale_t, or 0 for one scale, which is all that older versions have.
};

// What an fp8 product has besides its matrices, on the device.
struct Fp8Inputs {
  Scales a;
  Scales b;
  const void* bias = nullptr;
  cudaDataType bias_type = CUDA_R_32F;
};

// Throws adapter::Stop.
void multiply(const Library& library, const adapter::Product& product, const ConformHost& host,
              const std::optional<Fp8Inputs>& fp8 = {});

}  // namespace conform::cublaslt
