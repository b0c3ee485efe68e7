// Shapes, axes and checked arithmetic on sizes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace conform {

using Shape = std::vector<int64_t>;

// These throw TooLarge on overflow.
int64_t checked_add(int64_t a, int64_t b);
int64_t checked_multiply(int64_t a, int64_t b);
// Throws if the extents other than zero overflow, so any partial product of an accepted shape is safe.
int64_t element_count(std::span<const int64_t> shape);

// Preconditions: value >= 0, divisor > 0.
inline int64_t ceil_div(int64_t value, int64_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}
inline int64_t round_up(int64_t value, int64_t multiple) {
  return checked_multiply(ceil_div(value, multiple), multiple);
}

// "[2, 3]"
std::string to_string(const Shape& shape);

Shape contiguous_strides(const Shape& shape);
// The coordinates of the element at this row-major position.
Shape coordinates_of(int64_t position, const Shape& shape);

// NumPy's rule, or nothing if the shapes do not broadcast.
std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b);

// Counts a negative axis from the end. Throws InvalidProblem if it is out of range.
size_t resolve_axis(int64_t axis, size_t rank);

// A shape seen as three extents around one axis.
struct AxisSplit {
  int64_t outer;
  int64_t extent;
  int64_t inner;
};
AxisSplit split_at(const Shape& shape, size_t axis);

}  // namespace conform
