#include "references/primitives/step.h"

#include <algorithm>

namespace conform::primitive {
namespace {

thread_local int64_t step_count = 0;

}  // namespace

int64_t steps_made() { return step_count; }

Box box_of(const Shape& shape) {
  Box box;
  for (const int64_t extent : shape) box.push_back({0, extent});
  return box;
}

Shape shape_of(const Box& box) {
  Shape shape;
  for (const Range& range : box) shape.push_back(range.size());
  return shape;
}

Box box_under_broadcast(const Box& box, const Shape& shape) {
  Box part(box.end() - std::ssize(shape), box.end());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) part[axis] = {0, 1};
  }
  return part;
}

TensorView part_of(const TensorView& view, const Box& box) {
  TensorView part = view;
  for (size_t axis = 0; axis < box.size(); ++axis) {
    if (box[axis].size() != view.desc.shape[axis])
      part = sliced(part, axis, box[axis].begin, box[axis].size());
  }
  return part;
}

Step::Step(const PrecisionOf& rules, DType narrowest, DType dtype, Shape shape)
    : dtype(dtype), shape(std::move(shape)), rules(&rules), narrowest(narrowest) {
  require<TooLarge>(rank() <= kMostAxes, "a tensor of {} axes is past the limit of {}", rank(), kMostAxes);
  require(std::ranges::all_of(this->shape, [](int64_t extent) { return extent >= 0; }),
          "the shape {} has a negative dimension", to_string(this->shape));
  element_count(this->shape);
  ++step_count;
}

Step::Step(std::vector<Tensor> operands, DType dtype, Shape shape)
    : Step(*operands.front()->rules, operands.front()->narrowest, dtype, std::move(shape)) {
  for (const Tensor& operand : operands) {
    if (format_of(operand->narrowest).digits < format_of(narrowest).digits) narrowest = operand->narrowest;
    depth = std::max(depth, operand->depth + 1);
    is_exact = is_exact && operand->is_exact;
    is_eager = is_eager || operand->is_eager;
    follows_rounding = follows_rounding || operand->follows_rounding;
  }
  require<TooLarge>(depth <= kLongestChain, "a chain of steps is past the limit of {}", kLongestChain);
  this->operands = std::move(operands);
}

std::string describe(const Tensor& tensor) {
  return fmt::format("{} {}", name_of(tensor->dtype), to_string(tensor->shape));
}

Shape common_shape(std::span<const Tensor> tensors) {
  Shape shape;
  for (const Tensor& tensor : tensors) {
    const std::optional<Shape> both = broadcast_shapes(shape, tensor->shape);
    if (!both) {
      throw InvalidProblem(
          fmt::format("{} does not broadcast against {}", to_string(tensor->shape), to_string(shape)));
    }
    shape = *both;
  }
  return shape;
}

DType common_dtype(std::span<const Tensor> tensors) {
  DType common = tensors.front()->dtype;
  const auto rank = [](DType dtype) {
    return std::tuple(is_float(dtype), size_of(dtype), dtype != DType::boolean);
  };
  for (const Tensor& tensor : tensors) {
    if (rank(tensor->dtype) > rank(common)) {
      common = tensor->dtype;
    } else if (rank(tensor->dtype) == rank(common) && tensor->dtype != common) {
      common = is_float(common) ? DType::f32 : DType::s32;
    }
  }
  return common;
}

Step broadcasting_step(std::vector<Tensor> operands, DType dtype) {
  std::vector<Shape> shapes;
  shapes.reserve(operands.size());
  for (const Tensor& operand : operands) shapes.push_back(operand->shape);
  Shape shape = common_shape(operands);
  Step step(std::move(operands), dtype, std::move(shape));
  step.needs = [shapes = std::move(shapes)](Box& box) {
    std::vector<Box> parts;
    parts.reserve(shapes.size());
    for (const Shape& each : shapes) parts.push_back(box_under_broadcast(box, each));
    return parts;
  };
  return step;
}

}  // namespace conform::primitive
