#include "references/primitives/offset_matrix.h"

#include <cstring>

#include "references/primitives/elements.h"

namespace conform::primitive {
namespace {

// The ranges of `offsets` in which each is one more than the one before.
std::vector<Range> consecutive_runs(std::span<const int64_t> offsets) {
  std::vector<Range> runs;
  for (size_t i = 0; i < offsets.size(); ++i) {
    const auto at = static_cast<int64_t>(i);
    if (i == 0 || offsets[i] != offsets[i - 1] + 1) runs.push_back({at, at});
    ++runs.back().end;
  }
  return runs;
}

// Calls copy(i, offset, count) so that each element i of a dense matrix meets rows[i / n] + columns[i % n].
// `count` is a constant where it is 1.
template <class Copy>
void for_each_piece(std::span<const int64_t> rows, std::span<const int64_t> columns, const Copy& copy) {
  const std::vector<Range> runs = consecutive_runs(columns);
  for (int64_t first = 0; const int64_t row : rows) {
    if (4 * runs.size() < columns.size()) {
      for (const Range& run : runs)
        copy(first + run.begin, row + columns[static_cast<size_t>(run.begin)], run.size());
    } else {
      for (int64_t i = first; const int64_t column : columns)
        copy(i++, row + column, std::integral_constant<int64_t, 1>());
    }
    first += std::ssize(columns);
  }
}

template <int64_t kSize>
void gather_elements(const std::byte* from, std::span<const int64_t> rows, std::span<const int64_t> columns,
                     std::byte* out) {
  for_each_piece(rows, columns, [=](int64_t i, int64_t offset, auto count) {
    std::memcpy(out + i * kSize, from + offset * kSize, static_cast<size_t>(count * kSize));
  });
}

}  // namespace

Operand gathered_matrix(const Operand& from, std::span<const int64_t> rows,
                        std::span<const int64_t> columns) {
  return rearranged(from, [&](const TensorView& plane) {
    const int64_t size = size_of(plane.desc.dtype);
    const NewTensor matrix =
        NewTensor::uncleared(make_desc(plane.desc.dtype, {std::ssize(rows), std::ssize(columns)}));
    (size == 2   ? gather_elements<2>
     : size == 4 ? gather_elements<4>
                 : gather_elements<8>)(plane.data, rows, columns, matrix.data);
    return matrix.view;
  });
}

void scatter_matrix(const Operand& matrix, std::span<const int64_t> rows, std::span<const int64_t> columns,
                    const Operand& to) {
  const auto scatter = [&](const TensorView& dense, const TensorView& plane) {
    for_each_piece(
        rows, columns,
        [from = dense.data, out = const_cast<std::byte*>(plane.data)](int64_t i, int64_t offset, auto count) {
          std::memcpy(out + 8 * offset, from + 8 * i, static_cast<size_t>(8 * count));
        });
  };
  scatter(matrix.view, to.view);
  if (matrix.error && to.error) scatter(*matrix.error, *to.error);
  if (matrix.typical && to.typical) scatter(*matrix.typical, *to.typical);
}

}  // namespace conform::primitive
