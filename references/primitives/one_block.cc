#include "references/primitives/one_block.h"

#include <map>

namespace conform::primitive {
namespace {

// All the operands of fused steps are held at once.
constexpr size_t kMostFused = 32;
// Its three planes would leave the second cache.
constexpr int64_t kLongLine = 1 << 14;

class Block {
 public:
  Block(const BlockPlan& plan, const Box& box, const Wholes& wholes)
      : entries_(plan.entries()),
        wholes_(wholes),
        demands_(plan.demands(box)),
        results_(entries_.size()),
        fused_(entries_.size()),
        last_use_(entries_.size()),
        is_only_summed_(entries_.size()) {
    fuse();
  }

  Operand compute(const Box& box) {
    compute_before(entries_.size());
    return read(entries_.size() - 1, box);
  }

  void stream(const Box& box, const ReceiveRun& receive) {
    const size_t last = entries_.size() - 1;
    if (const Step& step = *entries_[last].step; step.on_runs && !step.is_exact && box_at(last) == box) {
      compute_before(last);
      return fused_steps(last).stream(receive);
    }
    const Operand block = compute(box);
    const TensorView values = contiguous(converted(block.view, DType::f64));
    const TensorView errors = block.error ? contiguous(*block.error) : NewTensor(values.desc).view;
    const TensorView typicals = block.typical ? contiguous(*block.typical) : errors;
    const auto doubles = [](const TensorView& plane) { return reinterpret_cast<const double*>(plane.data); };
    receive(0, values.desc.count(), {doubles(values), doubles(errors), doubles(typicals)});
  }

 private:
  void compute_before(size_t end) {
    for (size_t i = 0; i < end; ++i) {
      if (fused_[i].empty()) continue;
      results_[i] = !entries_[i].step->on_runs ? compute_alone(i)
                    : is_only_summed_[i]       ? fused_steps(i).compute_for_sum()
                                               : fused_steps(i).compute();
      for (const size_t member : fused_[i]) {
        for (const size_t operand : entries_[member].operands) {
          if (last_use_[operand] == i) results_[operand] = {};
        }
      }
    }
  }

  // An elementwise step joins its readers, if they are elementwise, have its box and are computed together.
  void fuse() {
    std::vector<size_t> first_use(entries_.size(), SIZE_MAX);
    for (size_t i = entries_.size(); i-- > 0;) {
      const auto& [step, is_whole, operands] = entries_[i];
      if (!demands_[i].box || is_whole) continue;
      const size_t reader = last_use_[i];
      const bool joins = first_use[i] == reader && step->on_runs && entries_[reader].step->on_runs &&
                         demands_[i].box == demands_[reader].box && fused_[reader].size() < kMostFused;
      is_only_summed_[i] =
          first_use[i] == reader && entries_[reader].step->sums_lines && step->shape.back() >= kLongLine;
      const size_t use = joins ? reader : i;
      fused_[use].push_back(i);
      for (const size_t operand : operands) {
        first_use[operand] = std::min(first_use[operand], use);
        last_use_[operand] = std::max(last_use_[operand], use);
      }
    }
  }

  [[nodiscard]] Operand read(size_t i, const Box& part) const {
    const Step& step = *entries_[i].step;
    const std::optional<Box>& held = demands_[i].box;
    if (!held || element_count(shape_of(part)) == 0) return no_elements(step.dtype, shape_of(part));
    return entries_[i].is_whole ? part_of(wholes_.at(&step), box_of(step.shape), part)
                                : part_of(results_[i], *held, part);
  }

  [[nodiscard]] const Box& box_at(size_t i) const {
    return demands_[i].box.value();  // NOLINT(bugprone-unchecked-optional-access): it is computed.
  }

  [[nodiscard]] Operand compute_alone(size_t i) const {
    std::vector<Operand> operands;
    operands.reserve(demands_[i].parts.size());
    for (const Box& part : demands_[i].parts)
      operands.push_back(read(entries_[i].operands[operands.size()], part));
    return entries_[i].step->compute(operands, box_at(i));
  }

  [[nodiscard]] FusedSteps fused_steps(size_t last) const {
    FusedSteps steps(shape_of(box_at(last)));
    std::map<size_t, size_t> numbers;
    for (size_t left = fused_[last].size(); left-- > 0;) {
      const size_t i = fused_[last][left];
      std::vector<size_t> operands;
      for (const size_t operand : entries_[i].operands) {
        if (!numbers.contains(operand))
          numbers[operand] = steps.add_operand(read(operand, demands_[i].parts[operands.size()]));
        operands.push_back(numbers[operand]);
      }
      numbers[i] = steps.add_step(entries_[i].step->on_runs, entries_[i].step->is_exact, std::move(operands));
    }
    return steps;
  }

  const std::vector<BlockPlan::Entry>& entries_;
  const Wholes& wholes_;
  std::vector<BlockPlan::Demand> demands_;  // This and the rest are by entry.
  std::vector<Operand> results_;
  std::vector<std::vector<size_t>> fused_;  // Those that are computed with it, itself first.
  std::vector<size_t> last_use_;            // The last entry with which one of its readers is computed.
  std::vector<bool> is_only_summed_;
};

}  // namespace

Operand part_of(const Operand& operand, const Box& held, Box part) {
  if (part == held) return operand;
  for (size_t axis = 0; axis < part.size(); ++axis)
    part[axis] = {part[axis].begin - held[axis].begin, part[axis].end - held[axis].begin};
  return rearranged(operand, [&](const TensorView& view) { return part_of(view, part); });
}

Operand no_elements(DType dtype, const Shape& shape) { return {NewTensor(make_desc(dtype, shape)).view}; }

Operand compute_block(const BlockPlan& plan, const Box& box, const Wholes& wholes) {
  return Block(plan, box, wholes).compute(box);
}

void stream_block(const BlockPlan& plan, const Box& box, const Wholes& wholes, const ReceiveRun& receive) {
  Block(plan, box, wholes).stream(box, receive);
}

}  // namespace conform::primitive
