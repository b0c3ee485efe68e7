// scaled_mm, as a product of fp8 matrices whose scales and bias the library reads where they lie.
#pragma once

#include "conform/backend.h"
#include "device_impls/cublaslt/library.h"

namespace conform::cublaslt {

// Throws adapter::Stop.
void multiply_scaled(const Library& library, const ConformNode& node, const ConformTensor* const* inputs,
                     const ConformHost& host);

}  // namespace conform::cublaslt
