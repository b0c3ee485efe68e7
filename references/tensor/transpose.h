// Copying a matrix to its transpose, in vectors of 16 bytes, which every processor has.
#pragma once

#include <cstddef>
#include <cstdint>

namespace conform {

// Pitches count elements, which are of 1, 2, 4 or 8 bytes.
struct MatrixBytes {
  const std::byte* first;
  int64_t element_bytes;
  int64_t rows;
  int64_t columns;
  int64_t pitch;
};

void copy_transposed(const MatrixBytes& from, std::byte* to, int64_t to_pitch);

}  // namespace conform
