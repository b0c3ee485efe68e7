// A block of the product of two 8-bit matrices, before zero points. Unsigned arithmetic wraps at 32 bits.
#pragma once

#include <cstdint>
#include <vector>

#include "references/tensor/tensor.h"

namespace conform {

// Some rows of an s8 or u8 operand.
struct RowRange {
  const TensorView& operand;
  int64_t first;
  int64_t count;
};

// The product was taken of the operand's elements plus `shift`, and the sums are of those too.
struct ShiftedRows {
  uint32_t shift = 0;
  std::vector<uint32_t> sums;
};

struct DotBlock {
  ShiftedRows a;
  ShiftedRows b;
  std::vector<uint32_t> dots;  // Of each row of a with each of b.
};

DotBlock multiply_rows(const RowRange& a, const RowRange& b);

}  // namespace conform
