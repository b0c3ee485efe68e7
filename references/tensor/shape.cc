#include "references/tensor/shape.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "references/tensor/errors.h"

namespace conform {

int64_t checked_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  require<TooLarge>(!__builtin_add_overflow(a, b, &sum), "a size overflows 64 bits ({} + {})", a, b);
  return sum;
}

int64_t checked_multiply(int64_t a, int64_t b) {
  int64_t product = 0;
  require<TooLarge>(!__builtin_mul_overflow(a, b, &product), "a size overflows 64 bits ({} x {})", a, b);
  return product;
}

int64_t element_count(std::span<const int64_t> shape) {
  int64_t count = 1;
  for (const int64_t extent : shape) count = checked_multiply(count, std::max<int64_t>(extent, 1));
  return std::ranges::count(shape, 0) > 0 ? 0 : count;
}

std::string to_string(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

Shape contiguous_strides(const Shape& shape) {
  Shape strides(shape.size());
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride = checked_multiply(stride, std::max<int64_t>(shape[axis], 1));
  }
  return strides;
}

Shape coordinates_of(int64_t position, const Shape& shape) {
  Shape coordinates(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    coordinates[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return coordinates;
}

std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    int64_t& extent = result[result.size() - shorter.size() + axis];
    if (extent == 1) {
      extent = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != extent) {
      return std::nullopt;
    }
  }
  return result;
}

size_t resolve_axis(int64_t axis, size_t rank) {
  const auto signed_rank = static_cast<int64_t>(rank);
  require(axis >= -signed_rank && axis < signed_rank, "axis {} is out of range for rank {}", axis, rank);
  return static_cast<size_t>(axis < 0 ? axis + signed_rank : axis);
}

AxisSplit split_at(const Shape& shape, size_t axis) {
  const std::span<const int64_t> extents(shape);
  return {element_count(extents.first(axis)), shape[axis], element_count(extents.subspan(axis + 1))};
}

}  // namespace conform
