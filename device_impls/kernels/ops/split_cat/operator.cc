// split and cat. There is no limit on the number of pieces: past a few, each is a launch of its own.
#include "device_impls/kernels/engine/operator.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "device_impls/kernels/common/moves.h"
#include "device_impls/kernels/ops/split_cat/kernels.h"

namespace conform::kernels {
namespace {

// Bounds the host memory that a list of outputs takes.
constexpr int64_t kMaxPieces = int64_t{1} << 20;

Shape equal_lengths(int64_t extent, int64_t size) {
  if (size < 0) invalid("size is negative");
  if (size == 0) unsupported("size is 0");
  const int64_t pieces = std::max<int64_t>(1, ceil_divide(extent, size));
  if (pieces > kMaxPieces) unsupported("there are over " + std::to_string(kMaxPieces) + " pieces");
  Shape lengths(pieces, size);
  lengths.back() = extent - ((pieces - 1) * size);
  return lengths;
}

Shape piece_lengths(const Problem& problem, int64_t extent) {
  if (problem.has("size") == problem.has("sizes")) invalid("split takes either size or sizes");
  if (problem.has("size")) return equal_lengths(extent, problem.integer("size"));
  Shape lengths = problem.integers("sizes");
  if (lengths.empty()) unsupported("sizes is empty");
  if (std::ranges::min(lengths) < 0) invalid("sizes has a negative length");
  if (std::accumulate(lengths.begin(), lengths.end(), int64_t{0}, checked_sum) != extent) {
    invalid("sizes must sum to the size of the axis, " + std::to_string(extent));
  }
  return lengths;
}

OutputTypes infer_split(const Problem& problem) {
  const Tensor& x = problem.input("x");
  const size_t axis = resolve_axis(problem.integer("dim"), x.rank());
  OutputTypes pieces;
  for (const int64_t length : piece_lengths(problem, x.shape[axis])) {
    pieces.push_back({x.dtype, x.shape});
    pieces.back().shape[axis] = length;
  }
  return pieces;
}

void run_split(const Problem& problem, const Outputs& outputs, Stream& stream) {
  const Tensor& x = problem.input("x");
  const size_t axis = resolve_axis(problem.integer("dim"), x.rank());
  int64_t start = 0;
  for (const Tensor& piece : outputs) {
    copy(stream, piece, narrowed(x, axis, start, piece.shape[axis]));
    start += piece.shape[axis];
  }
}

OutputTypes infer_cat(const Problem& problem) {
  const auto& pieces = problem.inputs();
  if (pieces.empty() || std::ranges::count(pieces, nullptr) > 0) invalid("cat needs at least one tensor");
  const Tensor& first = *pieces.front();
  const size_t axis = resolve_axis(problem.integer("dim"), first.rank());
  Shape shape = first.shape;
  int64_t total = 0;
  for (const Tensor* piece : pieces) {
    if (piece->dtype != first.dtype) invalid("the inputs have different dtypes");
    if (piece->rank() == first.rank()) shape[axis] = piece->shape[axis];
    if (piece->shape != shape) {
      invalid(to_string(first.shape) + " and " + to_string(piece->shape) +
              " differ on an axis other than dim");
    }
    total = checked_sum(total, shape[axis]);
  }
  shape[axis] = total;
  return {{first.dtype, shape}};
}

void join_pieces(const std::vector<const Tensor*>& pieces, size_t axis, const Tensor& whole, Stream& stream) {
  const int64_t inner = element_count(axes_after(whole.shape, axis));
  JoinProblem join{.out = view_of(whole),
                   .row_length = make_divisor(whole.shape[axis] * inner),
                   .elements = element_count(whole.shape)};
  JoinProblem::Piece* next = join.pieces;
  int64_t column = 0;
  for (const Tensor* piece : pieces) {
    const int64_t width = piece->shape[axis] * inner;
    if (width > 0) *next++ = {view_of(*piece), column, column + width};
    column += width;
  }
  launch_join(stream, join);
}

void run_cat(const Problem& problem, const Outputs& outputs, Stream& stream) {
  const Tensor& whole = outputs[0];
  const size_t axis = resolve_axis(problem.integer("dim"), whole.rank());
  if (problem.inputs().size() <= kMostJoinedPieces) {
    join_pieces(problem.inputs(), axis, whole, stream);
    return;
  }
  int64_t start = 0;
  for (const Tensor* piece : problem.inputs()) {
    copy(stream, narrowed(whole, axis, start, piece->shape[axis]), *piece);
    start += piece->shape[axis];
  }
}

}  // namespace

Family split_cat_family() { return {{"split", infer_split, run_split}, {"cat", infer_cat, run_cat}}; }

}  // namespace conform::kernels
