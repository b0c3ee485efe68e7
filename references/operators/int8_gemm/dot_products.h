// Exact products of 8-bit matrices. Operands are held in 16 bits, or as a u8 and an s8 matrix on a processor
// that multiplies those without saturating.
#pragma once

#include <cstddef>
#include <cstdint>

#include "references/tensor/dtype.h"

namespace conform {

// Operands are padded with zeros to multiples of these.
inline constexpr int64_t kDotRowMultiple = 12;
inline constexpr int64_t kDotRowBytesMultiple = 64;

[[nodiscard]] bool can_multiply_bytes();

// Widens a row of s8 or u8 elements, and returns its sum.
int32_t widen_row(DType dtype, const std::byte* elements, int64_t count, int16_t* out);
// Copies a row of s8 or u8 elements into the 8-bit type `held`, adding the difference of their lowest values.
// Returns the copy's sum.
int32_t shift_row(DType dtype, const std::byte* elements, int64_t count, DType held, std::byte* out);

// All three matrices are dense and row-major, and the extents are padded.
struct DotShape {
  int64_t rows;
  int64_t columns;
  int64_t depth;
};

// sums[m, n] += sum over k of a[m, k] * b[n, k], wrapping at 32 bits.
// Precondition: every operand is within [-255, 255].
void add_dot_products(const DotShape& shape, const int16_t* a, const int16_t* b, uint32_t* sums);
// Precondition: can_multiply_bytes().
void add_dot_products(const DotShape& shape, const uint8_t* a, const int8_t* b, uint32_t* sums);

}  // namespace conform
