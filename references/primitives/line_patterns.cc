#include "references/primitives/line_patterns.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <set>

#include "references/tensor/parallel.h"

namespace conform {

namespace {

// Fewer lines than this do not fill the vectors.
constexpr int64_t kFewestTogether = 8;
constexpr int64_t kMostTogether = 64;

void patterns_one_by_one(const TensorView& lines, double u, std::span<Pattern> patterns) {
  const int64_t length = lines.desc.shape.back();
  const TensorReader reader(lines);
  parallel_chunks(
      std::ssize(patterns), ceil_div(kElementsPerTask / 2, length), [&](int64_t first, int64_t count) {
        const auto values = std::make_unique_for_overwrite<double[]>(static_cast<size_t>(count * length));
        const double* all = reader.values_in_place(first * length, count * length, values.get());
        for (int64_t i = 0; i < count; ++i)
          patterns[static_cast<size_t>(first + i)] =
              pattern_of({all + i * length, static_cast<size_t>(length)}, u);
      });
}

// It takes them as the columns of matrices.
void patterns_together(const TensorView& lines, double u, std::span<Pattern> patterns) {
  const TensorReader of_lines(lines);
  const TensorReader matrices(with_last_axes_swapped(lines));
  const int64_t columns = matrices.desc().shape.back();
  const int64_t rows = lines.desc.shape.back();
  const int64_t groups = ceil_div(columns, kMostTogether);
  const auto take_group = [&](int64_t matrix, int64_t column, std::vector<double>& values) {
    const int64_t width = std::min(kMostTogether, columns - column);
    const auto read = [&](int64_t first, int64_t count) {
      matrices.block((matrix * rows + first) * columns + column, count, width, columns, values);
      return values.data();
    };
    const int64_t first = matrix * columns + column;
    const std::span group(patterns.data() + first, static_cast<size_t>(width));
    for (const size_t left : patterns_of_columns(rows, read, u, group)) {
      of_lines.block((first + static_cast<int64_t>(left)) * rows, 1, rows, rows, values);
      group[left] = pattern_of(values, u);
    }
  };
  parallel_chunks(std::ssize(patterns) / columns * groups, ceil_div(kElementsPerTask, rows * kMostTogether),
                  [&](int64_t first, int64_t count) {
                    std::vector<double> values;
                    for (int64_t i = first; i < first + count; ++i)
                      take_group(i / groups, i % groups * kMostTogether, values);
                  });
}

}  // namespace

std::vector<Pattern> patterns_of_lines(const TensorView& lines, double u) {
  const Shape& shape = lines.desc.shape;
  std::vector<Pattern> patterns(static_cast<size_t>(element_count(std::span(shape).first(shape.size() - 1))));
  if (lines.desc.count() == 0) return patterns;
  if (shape.back() > 1 && shape.size() > 1 && shape[shape.size() - 2] >= kFewestTogether) {
    patterns_together(lines, u, patterns);
  } else {
    patterns_one_by_one(lines, u, patterns);
  }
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
