#include "references/primitives/matmul.h"

#include "references/primitives/arithmetic.h"
#include "references/primitives/box_product.h"
#include "references/primitives/line_patterns.h"
#include "references/primitives/lines.h"
#include "references/primitives/moves.h"
#include "references/primitives/rounding.h"
#include "references/primitives/sum_error.h"

namespace conform::primitive {
namespace {

Tensor line_patterns(const Tensor& x, double u) {
  const Axes last = {x->rank() - 1};
  Step step = line_step(x, last, kPatternMembers, DType::f64);
  step.is_exact = true;
  step.compute = [u](Operands parts, const Box& /*box*/) { return patterns_operand(parts[0].view, u); };
  return tensor_from(std::move(step));
}

bool is_random(const TensorView& lines, const TensorView& patterns) {
  return has_random_lines(lines,
                          read_patterns(TensorReader(patterns), 0, patterns.desc.count() / kPatternMembers));
}

Tensor stacked_product(const Tensor& a, const Tensor& b) {
  const auto batch_of = [](const Tensor& x) { return Shape(x->shape.begin(), x->shape.end() - 2); };
  const std::optional<Shape> batch = broadcast_shapes(batch_of(a), batch_of(b));
  require(batch.has_value(), "the batch shapes {} and {} do not broadcast", to_string(batch_of(a)),
          to_string(batch_of(b)));
  Shape shape = batch.value_or(Shape());
  shape.insert(shape.end(), {a->shape[a->rank() - 2], b->shape.back()});
  Step step({rounded_factor(a), rounded_factor(b)}, arithmetic_dtype(std::array{a, b}), shape);
  const bool is_of_inputs = a->keeps_bits && b->keeps_bits;
  mark_computed(step);
  const Precision precision = summing_precision(step);
  if (!step.is_exact) {
    step.operands.push_back(line_patterns(a, precision.u));
    step.operands.push_back(line_patterns(move_axis(b, -1, -2), precision.u));
  }
  step.is_matmul = step.is_product = true;
  step.additions = step.products = a->shape.back();
  step.is_not_negative = a->is_not_negative && b->is_not_negative;
  step.needs = [a_batch = batch_of(a), b_batch = batch_of(b), depth = a->shape.back(),
                count = step.operands.size()](Box& box) {
    const auto part = [&](const Shape& own, Range rows, Range columns) {
      Box result = box_under_broadcast(Box(box.begin(), box.end() - 2), own);
      result.insert(result.end(), {rows, columns});
      return result;
    };
    const Range rows = box[box.size() - 2];
    std::vector<Box> parts = {part(a_batch, rows, {0, depth}), part(b_batch, {0, depth}, box.back()),
                              part(a_batch, rows, {0, kPatternMembers}),
                              part(b_batch, box.back(), {0, kPatternMembers})};
    parts.resize(count);
    return parts;
  };
  step.compute = [precision, is_exact = step.is_exact, in_f32 = may_sum_in_f32(step)](Operands parts,
                                                                                      const Box& box) {
    return is_exact ? whole_number_product(parts, shape_of(box))
                    : box_product(parts, shape_of(box), precision, in_f32);
  };
  if (is_of_inputs && !step.is_exact) {
    step.tests = [=](Operands whole) {
      if (!is_random(whole[0].view, whole[2].view) ||
          !is_random(with_last_axes_swapped(whole[1].view), whole[3].view))
        return WholeTensorTests{};
      return WholeTensorTests{.rms = true,
                              .groups = element_count(shape) / shape.back(),
                              .group_length = shape.back(),
                              .drift = truncation_drift(precision, whole[0].view.desc.shape.back())};
    };
  }
  return tensor_from(std::move(step));
}

}  // namespace

bool may_sum_in_f32(const Step& product) {
  // A shorter sum's bound would grow by over a fifth.
  constexpr int64_t kLeastTerms = 256;
  constexpr double kLeastProducts = 0x1p27;
  const auto is_narrow = [](const Tensor& x) {
    return x->is_exact && is_float(x->dtype) && size_of(x->dtype) <= 2;
  };
  return product.precision().uses_bounds && is_narrow(product.operands[0]) &&
         is_narrow(product.operands[1]) && product.products >= kLeastTerms &&
         static_cast<double>(product.count()) * static_cast<double>(product.products) >= kLeastProducts;
}

Tensor matmul(const Tensor& a, const Tensor& b) {
  require(a->rank() > 0 && b->rank() > 0, "an operand of matmul has rank 0");
  const int64_t depth = a->shape.back();
  const int64_t b_depth = b->shape[b->rank() == 1 ? 0 : b->rank() - 2];
  require(depth == b_depth, "K is {} in {} but {} in {}", depth, to_string(a->shape), b_depth,
          to_string(b->shape));
  const Tensor product = stacked_product(a->rank() == 1 ? reshape(a, {1, depth}) : a,
                                         b->rank() == 1 ? reshape(b, {depth, 1}) : b);
  Shape shape = product->shape;
  if (a->rank() == 1) shape.erase(shape.end() - 2);
  if (b->rank() == 1) shape.pop_back();
  return reshape(product, shape);
}

}  // namespace conform::primitive
