#include "references/primitives/line_patterns.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <set>

#include "references/tensor/parallel.h"

namespace conform {

std::vector<Pattern> patterns_of_lines(const TensorView& lines, double u) {
  const Shape& shape = lines.desc.shape;
  const int64_t length = shape.back();
  const TensorReader reader(lines);
  std::vector<Pattern> patterns(static_cast<size_t>(element_count(std::span(shape).first(shape.size() - 1))));
  if (length == 0) return patterns;
  parallel_chunks(std::ssize(patterns),
                  std::max<int64_t>(ceil_div(kElementsPerTask / 2, length),
                                    std::min<int64_t>(16, ceil_div(4 * kElementsPerTask, length))),
                  [&](int64_t first, int64_t count) {
                    const auto values =
                        std::make_unique_for_overwrite<double[]>(static_cast<size_t>(count * length));
                    const double* all = reader.values_in_place(first * length, count * length, values.get());
                    for (int64_t i = 0; i < count; ++i)
                      patterns[static_cast<size_t>(first + i)] =
                          pattern_of({all + i * length, static_cast<size_t>(length)}, u);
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
  const size_t enough = std::min<size_t>(across.size() / 2, 256);
  std::set<double> distinct;
  for (size_t i = 0; i < across.size() && distinct.size() < enough; ++i)
    distinct.insert(std::isfinite(across[i]) ? across[i] : 0);
  return distinct.size() >= enough;
}

TensorView with_last_axes_swapped(const TensorView& view) {
  std::vector<size_t> axes(view.desc.rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes.back(), axes[axes.size() - 2]);
  return permuted(view, axes);
}

}  // namespace conform
