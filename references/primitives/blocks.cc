#include "references/primitives/blocks.h"

#include <algorithm>
#include <mutex>
#include <unordered_set>

#include "references/primitives/block_plan.h"
#include "references/primitives/elements.h"
#include "references/primitives/held_steps.h"
#include "references/primitives/one_block.h"
#include "references/primitives/streaming.h"

namespace conform::primitive {
namespace {

// The least limits, in elements. Both grow with the call's own tensors.
constexpr double kMostHeld = 0x1p26;
constexpr double kMostComputed = 0x1p30;
// So many products of a matmul take about as long as one element of another step.
constexpr double kProductsPerElement = 64;
// Larger blocks are computed one at a time, each by all threads.
constexpr double kLargestParallelBlock = 0x1p23;

double work_of(const Step& step) {
  const auto count = static_cast<double>(step.count());
  if (step.is_view) return 0;
  const auto products = static_cast<double>(step.products);
  double work = count + count * products / (step.is_exact ? kProductsPerElement / 8 : kProductsPerElement);
  for (const Tensor& operand : step.operands) work = std::max(work, static_cast<double>(operand->count()));
  return work;
}

// Calls visit(rows, done, count) on each set of `count` evenly spaced rows in a range of the box's elements.
// `rows` counts in the whole tensor, and `done` in the range. A part of a row is a set of its own.
template <class Visit>
void for_each_rows(const Box& box, Range range, const Shape& shape, const Visit& visit) {
  const Shape part = shape_of(box);
  const Shape strides = contiguous_strides(shape);
  int64_t length = 1;
  size_t axis = shape.size();
  while (axis > 0) {
    length *= part[--axis];
    if (part[axis] != shape[axis]) break;
  }
  for (int64_t next = range.begin; next < range.end;) {
    const Shape at = coordinates_of(next, part);
    OutputRows rows{0, std::min(length - next % length, range.end - next), axis > 0 ? strides[axis - 1] : 0};
    for (size_t i = 0; i < shape.size(); ++i) rows.first += (box[i].begin + at[i]) * strides[i];
    const int64_t count = axis > 0 && rows.length == length
                              ? std::min(part[axis - 1] - at[axis - 1], (range.end - next) / length)
                              : 1;
    visit(rows, next - range.begin, count);
    next += count * rows.length;
  }
}

void send_bits(const TensorView& block, const Box& box, const Shape& shape, size_t output, OutputSink& sink) {
  const TensorView bits = contiguous(block);
  for_each_rows(box, {0, bits.desc.count()}, shape, [&](const OutputRows& rows, int64_t done, int64_t count) {
    for (int64_t i = 0; i < count; ++i)
      sink.bits(output, rows.first + i * rows.pitch, rows.length,
                bits.data + (done + i * rows.length) * size_of(bits.desc.dtype));
  });
}

void send_values(const BoundedRun& run, const Box& box, Range range, const Shape& shape, size_t output,
                 OutputSink& sink) {
  for_each_rows(box, range, shape, [&](const OutputRows& rows, int64_t done, int64_t count) {
    const auto some = [&](const double* plane, int64_t row, int64_t taken) {
      return std::span(plane + done + row * rows.length, static_cast<size_t>(taken * rows.length));
    };
    sink.rows(output, rows, some(run.value, 0, count), some(run.error, 0, count));
    for (int64_t i = 0; i < count; ++i)
      sink.typical_errors(output, rows.first + i * rows.pitch, some(run.typical, i, 1));
  });
}

class BlockEvaluator {
 public:
  explicit BlockEvaluator(HeldSteps& held) : held_(held) {}

  void stream(const Step& output, size_t number, OutputSink& sink) {
    const Step* step = &output;
    while (step->keeps_order) step = step->operands.front().get();
    const bool gives_bits = output.keeps_bits || (output.is_exact && !is_float(output.dtype));
    if (step->tests) sink.allow(number, step->tests(whole_operands(*step)));
    if (gives_bits && held_.is_input_view(*step)) {
      stream_bits(converted(whole(*step).view, output.dtype), number, sink);
      return;
    }
    for_each_block(*step, [&](const BlockPlan& plan, const Box& box, const Wholes& wholes) {
      if (gives_bits) {
        send_bits(converted(compute_block(plan, box, wholes).view, output.dtype), box, step->shape, number,
                  sink);
        return;
      }
      stream_block(plan, box, wholes, [&](int64_t first, int64_t count, const BoundedRun& run) {
        send_values(run, box, {first, first + count}, step->shape, number, sink);
      });
    });
  }

 private:
  std::vector<Operand> whole_operands(const Step& step) {
    std::vector<Operand> operands;
    operands.reserve(step.operands.size());
    for (const Tensor& operand : step.operands) operands.push_back(whole(*operand));
    return operands;
  }

  Operand whole(const Step& step) {
    if (const Operand* found = held_.find(step)) return *found;
    Operand result;
    if (step.count() == 0) {
      result = no_elements(step.dtype, step.shape);
    } else if (held_.is_input_view(step) || !step.needs) {
      Box box = box_of(step.shape);
      std::vector<Operand> operands = whole_operands(step);
      const std::vector<Box> parts = step.needs ? step.needs(box) : std::vector<Box>();
      for (size_t i = 0; i < parts.size(); ++i)
        operands[i] = part_of(operands[i], box_of(step.operands[i]->shape), parts[i]);
      result = step.compute(operands, box);
    } else {
      result = gathered(step);
    }
    held_.add(step, result);
    return result;
  }

  Operand gathered(const Step& step) {
    const DType storage = step.keeps_bits                          ? step.dtype
                          : step.is_exact && !is_float(step.dtype) ? DType::s64
                                                                   : DType::f64;
    const NewTensor values(make_desc(storage, step.shape));
    std::optional<std::array<NewTensor, 2>> errors;
    std::once_flag once;
    Operand result{values.view};
    for_each_block(step, [&](const BlockPlan& plan, const Box& box, const Wholes& wholes) {
      const Operand block = compute_block(plan, box, wholes);
      copy_elements(converted(block.view, storage), primitive::part_of(values.view, box));
      if (!block.error) return;
      std::call_once(once, [&] {
        const TensorDesc desc = make_desc(DType::f64, step.shape);
        errors = {NewTensor(desc), NewTensor(desc)};
        result.error = (*errors)[0].view;
        result.typical = (*errors)[1].view;
      });
      copy_elements(*block.error, primitive::part_of((*errors)[0].view, box));
      copy_elements(block.typical.value_or(*block.error), primitive::part_of((*errors)[1].view, box));
    });
    return result;
  }

  void for_each_block(const Step& target,
                      const std::function<void(const BlockPlan&, const Box&, const Wholes&)>& compute) {
    const BlockPlan plan(target, [&](const Step& step) { return held_.is_at_hand(step); });
    Wholes wholes;
    held_.for_each_whole(plan, [&](const Step& step) {
      const Operand all = whole(step);
      // Or each block would copy all of it, to cut its part.
      const bool untiles = is_tiled(all.view.desc.layout) && plan.block_count() > 1;
      wholes[&step] = untiles ? rearranged(all, contiguous) : all;
    });
    const int64_t blocks = plan.block_count();
    const bool is_serial = blocks > 1 && plan.peak() > kLargestParallelBlock;
    parallel_chunks(blocks, is_serial ? blocks : 1, [&](int64_t first, int64_t count) {
      for (int64_t index = first; index < first + count; ++index) compute(plan, plan.block(index), wholes);
    });
  }

  HeldSteps& held_;
};

}  // namespace

void stream_outputs(std::span<const Tensor> outputs, OutputSink& sink) {
  HeldSteps held(outputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i]->count() > 0) BlockEvaluator(held).stream(*outputs[i], i, sink);
    held.finish_output();
  }
}

void check_cost(std::span<const Tensor> outputs, double elements) {
  std::unordered_set<const Step*> seen;
  double computed = 0;
  const std::function<void(const Step&)> add_computed = [&](const Step& step) {
    if (step.count() == 0 || !seen.insert(&step).second) return;
    computed += work_of(step);
    for (const Tensor& operand : step.operands) add_computed(*operand);
  };
  for (const Tensor& output : outputs) add_computed(*output);
  const double most_computed = std::max(kMostComputed, 0x1p16 * elements);
  require<TooLarge>(computed <= most_computed,
                    "the formula computes {:.3g} elements, past the limit of {:.3g}", computed,
                    most_computed);

  const double most_held = std::max(kMostHeld, 16 * elements);
  if (computed <= most_held) return;
  // Goes through the motions of BlockEvaluator.
  HeldSteps held(outputs);
  const std::function<void(const Step&, double)> pretend = [&](const Step& target, double kept) {
    const BlockPlan plan(target, [&](const Step& step) { return held.is_at_hand(step); });
    held.for_each_whole(plan, [&](const Step& step) {
      if (step.count() == 0 || held.is_at_hand(step)) return;
      pretend(step, step.needs ? static_cast<double>(step.count()) : 0);
      held.add(step, {});
    });
    const double needed = held.elements() + kept + plan.peak() + plan.largest_part();
    require<TooLarge>(needed <= most_held,
                      "the formula holds {:.3g} elements at once, past the limit of {:.3g}", needed,
                      most_held);
  };
  for (const Tensor& output : outputs) {
    if (output->count() > 0 && !held.is_at_hand(*output)) pretend(*output, 0);
    held.finish_output();
  }
}

}  // namespace conform::primitive
