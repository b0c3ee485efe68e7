// A matrix for each row, as for the experts of a layer. Rows that share one are multiplied together.
#include <map>

#include "references/primitives/arithmetic.h"
#include "references/primitives/box_product.h"
#include "references/primitives/elements.h"
#include "references/primitives/indexing.h"
#include "references/primitives/matmul.h"
#include "references/primitives/moves.h"
#include "references/primitives/reductions.h"
#include "references/primitives/rounding.h"

namespace conform::primitive {
namespace {

Operand rows_at(const Operand& matrix, std::span<const int64_t> rows) {
  return rearranged(matrix, [&](const TensorView& view) {
    const int64_t length = view.desc.shape[1];
    const TensorReader reader(view);
    const NewTensor result(make_desc(view.desc.dtype, {std::ssize(rows), length}));
    for (int64_t i = 0; i < std::ssize(rows); ++i)
      reader.copy_bits(rows[static_cast<size_t>(i)] * length, length,
                       result.data + i * length * size_of(view.desc.dtype));
    return result.view;
  });
}

// The parts are the rows, the matrices with K last, and the indices.
Operand products_by_index(Operands parts, const Shape& shape, const Precision& precision) {
  std::vector<int64_t> indices(static_cast<size_t>(shape[0]));
  TensorReader(parts[2].view).integers(0, shape[0], indices.data());
  std::map<int64_t, std::vector<int64_t>> rows_by_index;
  for (size_t row = 0; row < indices.size(); ++row)
    rows_by_index[indices[row]].push_back(static_cast<int64_t>(row));

  const ElementWriter out(shape, DType::f64, false);
  std::vector<Bounded> line(static_cast<size_t>(shape[1]));
  for (const auto& [index, rows] : rows_by_index) {
    const Operand matrix = rearranged(parts[1], [at = index](const TensorView& view) {
      TensorView one = sliced(view, 0, at, 1);
      one.desc = make_strided_desc(one.desc.dtype, {one.desc.shape[1], one.desc.shape[2]},
                                   {one.desc.strides[1], one.desc.strides[2]});
      return one;
    });
    const ElementReader product(LineProducts(rows_at(parts[0], rows), precision).with(matrix));
    for (size_t i = 0; i < rows.size(); ++i) {
      product.read(static_cast<int64_t>(i) * shape[1], std::span(line));
      for (size_t j = 0; j < line.size(); ++j)
        out.write(rows[i] * shape[1] + static_cast<int64_t>(j), line[j]);
    }
  }
  return out.operand();
}

}  // namespace

Tensor gather_matmul(const Tensor& a, const Tensor& b, const Tensor& indices) {
  require(a->rank() > 0 && b->rank() == 3 && a->shape.back() == b->shape[1],
          "a {} and b {} are not (..., K) and (E, K, N)", to_string(a->shape), to_string(b->shape));
  require<OutsideContract>(is_float(a->dtype) || is_float(b->dtype), "gather_matmul takes floats");
  const std::optional<Shape> leading =
      broadcast_shapes(Shape(a->shape.begin(), a->shape.end() - 1), indices->shape);
  require(leading.has_value(), "the indices {} do not broadcast against the rows of a {}",
          to_string(indices->shape), to_string(a->shape));
  Shape shape = leading.value_or(Shape());
  const int64_t rows = element_count(shape);
  const int64_t depth = b->shape[1];
  const Tensor picks = reshape(broadcast(checked_indices(indices, b->shape[0]), shape), {rows});
  shape.push_back(depth);

  Step step({reshape(broadcast(rounded_factor(a), shape), {rows, depth}), move_axis(rounded_factor(b), 2, 1),
             picks},
            arithmetic_dtype(std::array{a, b}), {rows, b->shape[2]});
  mark_computed(step);
  step.is_matmul = step.is_product = true;
  step.additions = step.products = depth;
  step.needs = [depth, matrices = b->shape[0]](Box& box) {
    return std::vector<Box>{{box[0], {0, depth}}, {{0, matrices}, box[1], {0, depth}}, {box[0]}};
  };
  step.compute = [precision = summing_precision(step)](Operands parts, const Box& box) {
    return products_by_index(parts, shape_of(box), precision);
  };
  shape.back() = b->shape[2];
  return reshape(with_doubt(tensor_from(std::move(step)), reshape(picks, {rows, 1})), shape);
}

}  // namespace conform::primitive
