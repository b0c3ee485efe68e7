#include "harness/judge/error_mapper.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <numeric>

#include "references/tensor/shape.h"

namespace conform {
namespace {

void raise_to(ErrorMap::Level& cell, ErrorMap::Level level) {
  const std::atomic_ref shared(cell);
  ErrorMap::Level seen = shared.load(std::memory_order_relaxed);
  while (seen < level && !shared.compare_exchange_weak(seen, level, std::memory_order_relaxed)) {
  }
}

// Moves `index` along its last axis, at most to the start of the next row.
void advance(std::vector<int64_t>& index, int64_t by, const std::vector<int64_t>& shape) {
  index.back() += by;
  for (size_t axis = index.size() - 1; axis > 0 && index[axis] == shape[axis]; --axis) {
    index[axis] = 0;
    ++index[axis - 1];
  }
}

}  // namespace

ErrorMap::Level level_of_error(double units) {
  if (!std::isfinite(units)) return ErrorMap::kNoBudget;
  return static_cast<ErrorMap::Level>(
      std::min<int>(std::ilogb(std::max(units, 1.0)) + 1, ErrorMap::kLargest));
}

void ErrorMapper::raise_cells(const std::vector<int64_t>& index, ErrorMap::Level level) {
  for (ErrorMap::Plane& plane : map_.planes) {
    int64_t cell = 0;
    for (const size_t axis : plane.axes) {
      cell = cell * map_.cells[axis] +
             (index[axis] >> std::countr_zero(static_cast<uint64_t>(map_.steps[axis])));
    }
    raise_to(plane.levels[static_cast<size_t>(cell)], level);
  }
}

void ErrorMapper::count(std::span<const ErrorMap::Level> levels) {
  decltype(map_.histogram) counts{};
  for (const ErrorMap::Level level : levels) ++counts[level];
  for (size_t level = ErrorMap::kPasses + 1; level < counts.size(); ++level) {
    if (counts[level] > 0) std::atomic_ref(map_.histogram[level]) += counts[level];
  }
}

void ErrorMapper::add(int64_t first, std::span<const ErrorMap::Level> levels) {
  if (levels.empty()) return;
  std::call_once(started_, [&] { map_ = blank_error_map(shape_); });
  count(levels);
  std::vector<int64_t> index = coordinates_of(first, shape_);
  if (index.empty()) return raise_cells(index, levels.front());

  // Neighbours on the last axis mostly share all their cells, so they are pooled first.
  const int64_t step = map_.steps.back();
  while (!levels.empty()) {
    const int64_t length = std::min(
        {step - (index.back() & (step - 1)), shape_.back() - index.back(), int64_t{std::ssize(levels)}});
    const ErrorMap::Level highest = std::ranges::max(levels.first(static_cast<size_t>(length)));
    if (highest != ErrorMap::kPasses) raise_cells(index, highest);
    levels = levels.subspan(static_cast<size_t>(length));
    advance(index, length, shape_);
  }
}

ErrorMap ErrorMapper::map(ErrorMap::Unit unit) const {
  ErrorMap map = map_;
  map.unit = unit;
  map.histogram[ErrorMap::kPasses] =
      element_count(shape_) - std::accumulate(map.histogram.begin(), map.histogram.end(), int64_t{0});
  return map;
}

}  // namespace conform
