#include "references/primitives/line_patterns.h"

#include <algorithm>
#include <numeric>

#include "references/tensor/parallel.h"

namespace conform {

std::vector<Pattern> patterns_of_lines(const TensorView& lines, double u) {
  const Shape& shape = lines.desc.shape;
  const int64_t length = shape.back();
  const TensorReader reader(lines);
  std::vector<Pattern> patterns(static_cast<size_t>(element_count(std::span(shape).first(shape.size() - 1))));
  if (length == 0) return patterns;
  parallel_chunks(std::ssize(patterns), ceil_div(4 * kElementsPerTask, length),
                  [&](int64_t first, int64_t count) {
                    std::vector<double> values;
                    reader.block(first * length, count, length, length, values);
                    for (int64_t i = 0; i < count; ++i)
                      patterns[static_cast<size_t>(first + i)] =
                          pattern_of({values.data() + i * length, static_cast<size_t>(length)}, u);
                  });
  return patterns;
}

bool has_random_lines(const TensorView& lines, std::span<const Pattern> patterns) {
  if (lines.desc.count() == 0) return false;
  const auto average = [&](double Pattern::* member) {
    return std::accumulate(patterns.begin(), patterns.end(), 0.0,
                           [&](double sum, const Pattern& each) { return sum + each.*member; }) /
           static_cast<double>(patterns.size());
  };
  const double by_chance = 0.01 + 8 / static_cast<double>(lines.desc.count());
  if (std::max({average(&Pattern::repeats) / 2, average(&Pattern::order), average(&Pattern::mean),
                average(&Pattern::lost)}) > by_chance)
    return false;
  std::vector<double> across =
      TensorReader(sliced(lines, lines.desc.rank() - 1, lines.desc.shape.back() / 2, 1)).all_values();
  std::ranges::replace_if(across, [](double value) { return !std::isfinite(value); }, 0);
  std::ranges::sort(across);
  const auto distinct = static_cast<size_t>(std::unique(across.begin(), across.end()) - across.begin());
  return distinct >= std::min<size_t>(across.size() / 2, 256);
}

TensorView with_last_axes_swapped(const TensorView& view) {
  std::vector<size_t> axes(view.desc.rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes.back(), axes[axes.size() - 2]);
  return permuted(view, axes);
}

}  // namespace conform
