// A step that maps each line of its operand, along some axes, to a line of its result.
#pragma once

#include "references/primitives/elements.h"
#include "references/primitives/reductions.h"

namespace conform::primitive {

// The result has `length` in place of the last of the axes, and 1 for the others.
inline Step line_step(const Tensor& x, const Axes& axes, int64_t length, DType dtype) {
  Shape shape = x->shape;
  for (const size_t axis : axes) shape[axis] = axis == axes.back() ? length : 1;
  Step step({x}, dtype, shape);
  step.needs = [axes, shape, from = x->shape](Box& box) {
    Box part = box;
    for (const size_t axis : axes) {
      box[axis] = {0, shape[axis]};
      part[axis] = {0, from[axis]};
    }
    return std::vector<Box>{part};
  };
  return step;
}

// Reduces a long line as the step's rule would. It may decline.
using QuickReduction = std::function<std::optional<Bounded>(const Line& line)>;

// True if it did them all.
bool reduce_quickly(const QuickReduction& quick, const ElementReader& reader, int64_t length, Range lines,
                    const ElementWriter& out);

// Finishes a line_step with rule(line, out), which may change `line`.
template <class Element = Bounded, class Result = Element, class Rule>
Tensor along_lines(Step step, const Axes& axes, Rule rule, const QuickReduction& quick = nullptr) {
  std::vector<size_t> order;
  for (size_t axis = 0; axis < step.rank(); ++axis) {
    if (!std::ranges::binary_search(axes, axis)) order.push_back(axis);
  }
  order.insert(order.end(), axes.begin(), axes.end());
  const int64_t in_length = count_along(step.operands[0], axes);
  const int64_t out_length = axes.empty() ? 1 : step.shape[axes.back()];
  step.compute = [=, rule = std::move(rule), is_exact = step.is_exact](Operands parts, const Box& box) {
    const ElementReader reader(
        rearranged(parts[0], [&](const TensorView& view) { return permuted(view, order); }));
    Shape shape;
    std::vector<size_t> back(order.size());
    for (const size_t axis : order) {
      back[axis] = shape.size();
      shape.push_back(box[axis].size());
    }
    const ElementWriter out(shape, kStorageOf<Result>, is_exact);
    const int64_t lines_at_once = ceil_div(kElementsPerTask / 4, in_length + 1);
    parallel_chunks(element_count(shape) / out_length, lines_at_once, [&](int64_t first, int64_t count) {
      if (quick && reduce_quickly(quick, reader, in_length, {first, first + count}, out)) return;
      std::vector<Element> lines(static_cast<size_t>(count * in_length));
      std::vector<Result> results(static_cast<size_t>(out_length));
      if (in_length > 0) reader.read(first * in_length, std::span(lines));
      for (int64_t i = 0; i < count; ++i) {
        rule(std::span(lines.data() + i * in_length, static_cast<size_t>(in_length)), std::span(results));
        for (int64_t k = 0; k < out_length; ++k)
          out.write((first + i) * out_length + k, results[static_cast<size_t>(k)]);
      }
    });
    return rearranged(out.operand(), [&](const TensorView& view) { return permuted(view, back); });
  };
  return tensor_from(std::move(step));
}

}  // namespace conform::primitive
