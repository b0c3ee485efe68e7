// Conversions of dense arrays, with the same bits on every SIMD target. A dtype that has no SIMD form here
// goes through its scalar one.
#pragma once

#include <cstddef>
#include <cstdint>

#include "references/tensor/dtype.h"

namespace conform {

// Exact, but for an s64 beyond 2^53. Precondition: `elements` is aligned to the dtype's size.
void widen(DType dtype, const std::byte* elements, int64_t count, double* out);
// Likewise, for elements that f32 holds exactly. Others are rounded.
void widen(DType dtype, const std::byte* elements, int64_t count, float* out);

// To nearest, ties to even. Precondition: `dtype` is a float, and `out` is aligned to its size.
void narrow(DType dtype, const float* values, int64_t count, std::byte* out);

}  // namespace conform
