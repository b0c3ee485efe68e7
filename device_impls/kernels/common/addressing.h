// From logical indices to offsets, all in 64 bits.
#pragma once

#include <cstdint>

#include "device_impls/kernels/common/view.h"
#include "device_impls/kernels/platform/device.h"

namespace conform::kernels {

struct Division {
  int64_t quotient;
  int64_t remainder;
};

// For dividend >= 0, which keeps the sum within 64 bits.
CONFORM_DEVICE Division divide(int64_t dividend, const Divisor& divisor) {
  const auto bits = static_cast<uint64_t>(dividend);
  const auto quotient =
      static_cast<int64_t>((multiply_high(bits, divisor.multiplier) + bits) >> divisor.shift);
  return {quotient, dividend - (quotient * divisor.value)};
}

// The offset that the axes from `axis` outward give. The outermost needs no division.
CONFORM_DEVICE int64_t outer_offset(const IndexMap& map, int axis, int64_t index) {
  int64_t offset = 0;
  CONFORM_NO_UNROLL
  for (; axis + 1 < map.rank; ++axis) {
    const Division step = divide(index, map.axes[axis].extent);
    offset += step.remainder * map.axes[axis].stride;
    index = step.quotient;
  }
  return offset + (index * map.axes[axis].stride);
}

// For an index within the tensor.
CONFORM_DEVICE int64_t offset_of(const IndexMap& map, int64_t index) { return outer_offset(map, 0, index); }

// A line is the extent of the innermost axis.
struct Place {
  int64_t offset;
  int64_t left_in_line;  // Elements from this one to the end of its line.
  int64_t lines_left;    // Lines from this one to the end of the next axis.
};

CONFORM_DEVICE Place locate(const IndexMap& map, int64_t index) {
  const IndexMap::Axis& inner = map.axes[0];
  const IndexMap::Axis& next = map.axes[1];
  if (map.rank == 1) return {index * inner.stride, inner.extent.value - index, 1};
  const Division in_line = divide(index, inner.extent);
  int64_t line = in_line.quotient;
  int64_t offset = in_line.remainder * inner.stride;
  if (map.rank > 2) {
    const Division outer = divide(line, next.extent);
    line = outer.remainder;
    offset += outer_offset(map, 2, outer.quotient);
  }
  return {offset + (line * next.stride), inner.extent.value - in_line.remainder, next.extent.value - line};
}

template <class T>
CONFORM_DEVICE T& element(void* data, int64_t offset) {
  return static_cast<T*>(data)[offset];
}

// Moves one element of 1, 2, 4 or 8 bytes.
CONFORM_DEVICE void move_element(int bytes, void* to, int64_t to_offset, void* from, int64_t from_offset) {
  if (bytes == 1) {
    element<uint8_t>(to, to_offset) = element<uint8_t>(from, from_offset);
  } else if (bytes == 2) {
    element<uint16_t>(to, to_offset) = element<uint16_t>(from, from_offset);
  } else if (bytes == 4) {
    element<uint32_t>(to, to_offset) = element<uint32_t>(from, from_offset);
  } else {
    element<uint64_t>(to, to_offset) = element<uint64_t>(from, from_offset);
  }
}

// The offset of a matrix element in col32, col4_4r2_8c, col32_2r_4r4 or vnni4. In each of them, the four
// columns from a multiple of four are neighbours in memory.
CONFORM_DEVICE int64_t tiled_offset(Layout layout, int64_t ld, int64_t row, int64_t column) {
  if (layout == Layout::kVnni4) return ((column >> 2) * ld) + (4 * row) + (column & 3);
  const int64_t panel = (column >> 5) * ld;
  const int c = static_cast<int>(column & 31);
  const int r = static_cast<int>(row & 31);
  if (layout == Layout::kCol32) return panel + (32 * row) + c;
  if (layout == Layout::kCol4Interleaved) {
    const int in_tile = (128 * (r % 2)) + (16 * (c / 4)) + (4 * (r % 8 / 2)) + (c % 4);
    return panel + (256 * (row >> 3)) + in_tile;
  }
  const int in_tile = (32 * ((8 * (r % 8 / 2)) + (2 * (r / 8)) + (r % 2))) + c;
  return panel + (1024 * (row >> 5)) + in_tile;
}

// The offset of a matrix element in 128x4. `ld` is scale_tiles_ld().
CONFORM_DEVICE int64_t scale_tile_offset(int64_t ld, int64_t row, int64_t column) {
  return ((row >> 7) * ld) + (512 * (column >> 2)) + (16 * (row & 31)) + (4 * ((row >> 5) & 3)) +
         (column & 3);
}

}  // namespace conform::kernels
