#include "references/primitives/box_product.h"

#include <numeric>

#include "references/primitives/elements.h"
#include "references/primitives/line_patterns.h"
#include "references/primitives/random_block.h"

namespace conform::primitive {
namespace {

constexpr int64_t kTile = 256;
// With so few, the time goes on preparing b, which is quicker in smaller parts.
constexpr int64_t kThinRows = 12;
// Past this share of repeats, equal elements have equal errors, and may meet equal weights.
constexpr double kFewValues = 1.0 / 64;

class BoxProduct {
 public:
  BoxProduct(Operands parts, const Shape& shape, const Precision& precision, bool sums_in_f32)
      : shape_(shape),
        sums_in_f32_(sums_in_f32),
        rows_(shape[shape.size() - 2]),
        columns_(shape.back()),
        tile_columns_(rows_ <= kThinRows ? kTile / 4 : kTile),
        depth_(parts[0].view.desc.shape.back()),
        b_is_transposed_(columns_ == 1 || (!is_tiled(parts[1].view.desc.layout) &&
                                           parts[1].view.desc.strides[parts[1].view.desc.rank() - 2] == 1)),
        a_(stacked(parts[0])),
        b_(b_is_transposed_ ? rearranged(stacked(parts[1]), with_last_axes_swapped) : stacked(parts[1])),
        a_patterns_(stacked(parts[2]).view),
        b_patterns_(stacked(parts[3]).view),
        sum_error_(precision, depth_, true),
        // Whole numbers add exactly in any order while every partial sum fits the accumulator.
        exact_below_(precision.operand_error > 0
                         ? 0
                         : 1 / std::max(precision.u,
                                        precision.lost_in_products > 0 ? 2 * kFp22.unit_roundoff() : 0)) {}

  [[nodiscard]] Operand compute() const {
    const ElementWriter out(shape_, DType::f64, false);
    const int64_t row_tiles = ceil_div(rows_, kTile);
    const int64_t column_tiles = ceil_div(columns_, tile_columns_);
    const int64_t matrices = element_count(shape_) / (rows_ * columns_);
    const int64_t tile_work =
        std::min(rows_, kTile) * std::min(columns_, tile_columns_) * (depth_ + 8) + 4096;
    parallel_chunks(
        matrices * row_tiles * column_tiles, ceil_div(1 << 22, tile_work), [&](int64_t first, int64_t count) {
          for (int64_t index = first; index < first + count; ++index) {
            compute_tile(index / (row_tiles * column_tiles), index / column_tiles % row_tiles * kTile,
                         index % column_tiles * tile_columns_, out);
          }
        });
    return out.operand();
  }

 private:
  [[nodiscard]] Operand stacked(const Operand& part) const {
    Shape shape = shape_;
    std::copy_n(part.view.desc.shape.end() - 2, 2, shape.end() - 2);
    return rearranged(part, [&](const TensorView& view) { return broadcast_to(view, shape); });
  }

  struct Tile {
    ProductSums::Block block;
    std::vector<Pattern> of_a;
    std::vector<Pattern> of_b;
    int64_t first;  // In the result.
  };

  void compute_tile(int64_t matrix, int64_t row, int64_t column, const ElementWriter& out) const {
    const ProductSums::Block block{
        .rows = std::min(kTile, rows_ - row),
        .columns = std::min(tile_columns_, columns_ - column),
        .depth = depth_,
        .a_first = (matrix * rows_ + row) * depth_,
        .b_first = matrix * columns_ * depth_ + column * (b_is_transposed_ ? depth_ : 1),
        .b_pitch = b_is_transposed_ ? depth_ : columns_,
        .b_is_transposed = b_is_transposed_};
    const Tile tile{block, read_patterns(a_patterns_, matrix * rows_ + row, block.rows),
                    read_patterns(b_patterns_, matrix * columns_ + column, block.columns),
                    (matrix * rows_ + row) * columns_ + column};
    const bool is_done =
        sums_in_f32_ ? compute_quickly<float>(tile, out) : compute_quickly<double>(tile, out);
    if (!is_done) compute_in_full(tile, out);
  }

  // Here and below a thread keeps its buffers, which it can since it shares out no work meanwhile.
  template <class Real>
  [[nodiscard]] bool compute_quickly(const Tile& tile, const ElementWriter& out) const {
    thread_local RandomBlock<Real> sums;
    const auto worst = [](const std::vector<Pattern>& all) {
      return std::accumulate(all.begin(), all.end(), Pattern{}, worse_of);
    };
    if (!sums.compute(a_, b_, tile.block, sum_error_, {worst(tile.of_a), worst(tile.of_b)})) return false;
    const ColumnPatterns columns(tile.of_b);
    for (int64_t i = 0; i < tile.block.rows; ++i)
      sums.write_row(i, tile.of_a[static_cast<size_t>(i)], columns, out.run(tile.first + i * columns_));
    return true;
  }

  void compute_in_full(const Tile& tile, const ElementWriter& out) const {
    thread_local ProductSums sums;
    sums.compute(a_, b_, tile.block);
    if (std::ranges::any_of(sums.sum, [](double sum) { return std::isinf(sum); }))
      sums.leave_out_infinite_terms(a_, b_, tile.block);
    for (size_t i = 0, at = 0; i < tile.of_a.size(); ++i) {
      const int64_t first = tile.first + static_cast<int64_t>(i) * columns_;
      for (size_t j = 0; j < tile.of_b.size(); ++j, ++at)
        out.write(first + static_cast<int64_t>(j),
                  element(sums, at, pattern_of_products(tile.of_a[i], tile.of_b[j])));
    }
  }

  [[nodiscard]] Bounded element(const ProductSums& sums, size_t at, const Pattern& pattern) const {
    TermSums terms = sums.at(at);
    double worst = 0;
    double typical = 0;
    for (const ProductSums::Carried& side : sums.carried) {
      if (side.worst.empty()) continue;
      const double most = side.worst[at];
      const double alike = pattern.repeats > kFewValues ? std::sqrt(pattern.repeats) * most / kDeviations : 0;
      worst += most;
      typical += most < SumError::kLeastSquared
                     ? most
                     : std::max({std::sqrt(side.independent[at]), std::abs(side.one_way[at]),
                                 std::abs(side.outward[at]), alike});
    }
    // The finite terms may overflow to the other infinity, and make a NaN.
    if (std::isinf(worst) || (std::isinf(terms.sum) && sum_error_.may_overflow(terms.absolute)))
      return unbounded(terms.sum);
    if (!std::isfinite(terms.sum) || (sums.whole_numbers && worst == 0 && terms.absolute < exact_below_))
      return {terms.sum};
    terms.absolute += worst;
    terms.largest_partial += std::min(worst, kDeviations * typical);
    const double own = sum_error_.with(pattern)(terms);
    return bounded(terms.sum, worst + own, in_quadrature(typical, own / kDeviations));
  }

  Shape shape_;
  bool sums_in_f32_;
  int64_t rows_;
  int64_t columns_;
  int64_t tile_columns_;
  int64_t depth_;
  bool b_is_transposed_;
  MatrixSource a_;
  MatrixSource b_;
  TensorReader a_patterns_;
  TensorReader b_patterns_;
  SumError sum_error_;
  double exact_below_;
};

}  // namespace

Operand patterns_operand(const TensorView& lines, double u) {
  const auto patterns = std::make_shared<std::vector<Pattern>>(patterns_of_lines(lines, u));
  Shape shape = lines.desc.shape;
  shape.back() = kPatternMembers;
  return {{make_desc(DType::f64, shape), reinterpret_cast<const std::byte*>(patterns->data()), patterns}};
}

std::vector<Pattern> read_patterns(const TensorReader& reader, int64_t first, int64_t count) {
  std::vector<Pattern> patterns(static_cast<size_t>(count));
  reader.copy_bits(first * kPatternMembers, count * kPatternMembers,
                   reinterpret_cast<std::byte*>(patterns.data()));
  return patterns;
}

Operand box_product(Operands parts, const Shape& shape, const Precision& precision, bool sums_in_f32) {
  return BoxProduct(parts, shape, precision, sums_in_f32).compute();
}

Operand whole_number_product(Operands parts, const Shape& shape) {
  const auto read = [&](const Operand& part) {
    Shape stacked = shape;
    std::copy_n(part.view.desc.shape.end() - 2, 2, stacked.end() - 2);
    return contiguous(broadcast_to(converted(part.view, DType::s64), stacked));
  };
  const TensorView a = read(parts[0]);
  const TensorView b = read(parts[1]);
  const int64_t rows = shape[shape.size() - 2];
  const int64_t columns = shape.back();
  const int64_t depth = a.desc.shape.back();
  const NewTensor result(make_desc(DType::s64, shape));
  parallel_chunks(element_count(shape) / columns, 16, [&](int64_t first, int64_t count) {
    for (int64_t row = first; row < first + count; ++row) {
      uint64_t* sums = reinterpret_cast<uint64_t*>(result.data) + row * columns;
      for (int64_t k = 0; k < depth; ++k) {
        const uint64_t factor = reinterpret_cast<const uint64_t*>(a.data)[row * depth + k];
        const uint64_t* others =
            reinterpret_cast<const uint64_t*>(b.data) + (row / rows * depth + k) * columns;
        for (int64_t j = 0; j < columns; ++j) sums[j] += factor * others[j];
      }
    }
  });
  return {result.view};
}

LineProducts::LineProducts(Operand rows, std::optional<Precision> precision, bool sums_in_f32)
    : rows_(std::move(rows)), precision_(precision), sums_in_f32_(sums_in_f32) {
  if (precision_) patterns_ = patterns_operand(rows_.view, precision_->u);
}

Operand LineProducts::with(const Operand& others) const {
  const Shape shape = {rows_.view.desc.shape[0], others.view.desc.shape[0]};
  const Operand columns = rearranged(others, with_last_axes_swapped);
  if (!precision_) return whole_number_product(std::array{rows_, columns}, shape);
  const std::array parts = {rows_, columns, patterns_, patterns_operand(others.view, precision_->u)};
  return box_product(parts, shape, *precision_, sums_in_f32_);
}

}  // namespace conform::primitive
