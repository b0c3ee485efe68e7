#include "references/operators/weight_norm/slice_sums.h"

#include <algorithm>

#include "references/primitives/simd/vector_math.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

constexpr int64_t kElementsPerRead = 2048;
constexpr int64_t kReadsPerTask = 64;

// A task owns `width` slices, and adds up kReadsPerTask reads of them. A read is contiguous: it is part of
// one run of the inner extent, or the runs of several slices, or several whole outer rows.
struct Tiling {
  explicit Tiling(const AxisSplit& slices)
      : run(std::min(slices.inner, kElementsPerRead)),
        width(std::min(slices.extent, kElementsPerRead / run)),
        rows(width == slices.extent ? kElementsPerRead / (width * run) : 1),
        runs_per_row(ceil_div(slices.inner, run)),
        reads(ceil_div(slices.outer, rows) * runs_per_row),
        partials(ceil_div(reads, kReadsPerTask)) {}

  int64_t run;
  int64_t width;
  int64_t rows;
  int64_t runs_per_row;
  int64_t reads;     // Per group of slices.
  int64_t partials;  // Per slice.
};

// Adds each run of `sums` to the total of its slice.
void fold(std::span<const double> sums, int64_t run, std::span<double> totals) {
  const auto length = static_cast<size_t>(run);
  for (size_t i = 0; i * length < sums.size(); ++i) {
    totals[i % totals.size()] += sum_of(sums.subspan(i * length, length));
  }
}

}  // namespace

SliceSums slice_sums(const TensorView& tensor, const AxisSplit& slices) {
  const TensorReader reader(tensor);
  const Tiling tiling(slices);
  const auto size = static_cast<size_t>(tiling.partials * slices.extent);
  SliceSums sums{std::vector<double>(size), std::vector<double>(size)};

  const int64_t tasks = ceil_div(slices.extent, tiling.width) * tiling.partials;
  parallel_chunks(tasks, ceil_div(kReadsPerTask, tiling.reads), [&](int64_t first_task, int64_t count) {
    std::vector<double> values;
    SliceSums lanes;
    for (int64_t task = first_task; task < first_task + count; ++task) {
      const int64_t partial = task % tiling.partials;
      const int64_t slice = task / tiling.partials * tiling.width;
      const int64_t width = std::min(tiling.width, slices.extent - slice);
      assign_zeros(lanes.squares, std::min(tiling.rows, slices.outer) * width * tiling.run);
      assign_zeros(lanes.fourths, std::ssize(lanes.squares));
      const int64_t end = std::min(tiling.reads, (partial + 1) * kReadsPerTask);
      for (int64_t read = partial * kReadsPerTask; read < end; ++read) {
        const int64_t row = read / tiling.runs_per_row * tiling.rows;
        const int64_t inner = read % tiling.runs_per_row * tiling.run;
        const int64_t length =
            std::min(tiling.rows, slices.outer - row) * width * std::min(tiling.run, slices.inner - inner);
        const int64_t first = (row * slices.extent + slice) * slices.inner + inner;
        reader.block(first, 1, length, length, values);
        reader.read_ahead_of(first, length);
        add_even_powers(values, lanes.squares.data(), lanes.fourths.data());
      }
      const int64_t at = partial * slices.extent + slice;
      fold(lanes.squares, tiling.run, {sums.squares.data() + at, static_cast<size_t>(width)});
      fold(lanes.fourths, tiling.run, {sums.fourths.data() + at, static_cast<size_t>(width)});
    }
  });

  const auto extent = static_cast<size_t>(slices.extent);
  for (std::vector<double>* totals : {&sums.squares, &sums.fourths}) {
    for (size_t i = extent; i < size; ++i) (*totals)[i % extent] += (*totals)[i];
    totals->resize(extent);
  }
  return sums;
}

}  // namespace conform
