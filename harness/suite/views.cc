#include "harness/suite/views.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace conform {
namespace {

// The stride of the axis `level` places from the innermost, whose inner axes span that many elements.
using Pitch = int64_t (*)(int64_t span, size_t level, size_t rank);

int64_t tight(int64_t span, size_t /*level*/, size_t /*rank*/) { return span; }
int64_t padded(int64_t span, size_t level, size_t /*rank*/) {
  return level == 0 ? 1 : checked_add(span, 1) | 1;
}
int64_t pitched(int64_t span, size_t level, size_t /*rank*/) {
  return level == 1 ? round_up(checked_add(span, 1), 16) : span;
}
int64_t gapped(int64_t span, size_t level, size_t rank) {
  return level + 1 == rank ? checked_multiply(span, 3) : span;
}
int64_t stepped(int64_t span, size_t level, size_t /*rank*/) { return level == 0 ? 2 : span; }

enum class AxisOrder : uint8_t { natural, swap_last_two, swap_before_last, reversed };

template <Pitch kPitch, AxisOrder kOrder = AxisOrder::natural>
Shape nested_strides(const Shape& shape) {
  std::vector<size_t> order(shape.size());  // From the innermost in memory.
  std::iota(order.rbegin(), order.rend(), 0);
  if (kOrder == AxisOrder::swap_last_two && order.size() > 1) std::swap(order[0], order[1]);
  if (kOrder == AxisOrder::swap_before_last && order.size() > 2) std::swap(order[1], order[2]);
  if (kOrder == AxisOrder::reversed) std::ranges::reverse(order);
  Shape strides(shape.size());
  int64_t span = 1;
  for (size_t level = 0; level < order.size(); ++level) {
    strides[order[level]] = kPitch(span, level, order.size());
    span = checked_multiply(strides[order[level]], std::max<int64_t>(shape[order[level]], 1));
  }
  return strides;
}

template <bool kFirstAxis>
Shape broadcast(const Shape& shape) {
  if (shape.empty()) return {};
  Shape stored = shape;
  (kFirstAxis ? stored.front() : stored.back()) = 1;
  Shape strides = contiguous_strides(stored);
  (kFirstAxis ? strides.front() : strides.back()) = 0;
  return strides;
}

template <int64_t kStride>
Shape with_unit_stride(const Shape& shape) {
  Shape strides = contiguous_strides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = kStride;
  }
  return strides;
}

constexpr std::array<std::pair<std::string_view, Shape (*)(const Shape&)>, 12> kViews = {{
    {"contiguous", contiguous_strides},
    {"transposed", nested_strides<tight, AxisOrder::swap_last_two>},
    {"interleaved", nested_strides<tight, AxisOrder::swap_before_last>},
    {"reversed", nested_strides<tight, AxisOrder::reversed>},
    {"padded", nested_strides<padded>},
    {"pitched", nested_strides<pitched>},
    {"gapped", nested_strides<gapped>},
    {"stepped", nested_strides<stepped>},
    {"broadcast_first", broadcast<true>},
    {"broadcast_last", broadcast<false>},
    {"unit_zero", with_unit_stride<0>},
    {"unit_odd", with_unit_stride<1009>},
}};

}  // namespace

std::vector<std::string_view> view_names() {
  std::vector<std::string_view> names;
  names.reserve(kViews.size());
  for (const auto& [name, make] : kViews) names.push_back(name);
  return names;
}

Shape strides_of_view(std::string_view view, const Shape& shape) {
  return std::ranges::find_if(kViews, [&](const auto& named) { return named.first == view; })->second(shape);
}

}  // namespace conform
