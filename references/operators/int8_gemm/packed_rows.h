// Rows of s8 or u8 elements as the integer product takes them. Both functions return the sum of what they
// write.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "references/tensor/dtype.h"

namespace conform {

// Writes s16 elements.
int32_t widen_row(DType dtype, const std::byte* elements, int64_t count, std::byte* out);
// Writes the 8-bit type `held`, adding the difference of the two types' lowest values.
int32_t shift_row(DType dtype, const std::byte* elements, int64_t count, DType held, std::byte* out);

// sums[i] += terms[i]
void add_row(std::span<const uint32_t> terms, std::span<uint32_t> sums);

}  // namespace conform
