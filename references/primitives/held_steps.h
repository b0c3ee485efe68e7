// The steps whose elements are all at hand, while outputs are evaluated.
#pragma once

#include <span>
#include <unordered_map>

#include "references/primitives/block_plan.h"

namespace conform::primitive {

class HeldSteps {
 public:
  // `outputs` must outlive it.
  explicit HeldSteps(std::span<const Tensor> outputs) : outputs_(outputs) {}

  // A view of the inputs can be had whole for nothing.
  bool is_input_view(const Step& step);
  bool is_at_hand(const Step& step) { return held_.contains(&step) || is_input_view(step); }
  // Null if it is not held.
  [[nodiscard]] const Operand* find(const Step& step) const;
  // In those that are not views of the inputs.
  [[nodiscard]] double elements() const { return elements_; }

  // May drop the steps that the outputs need only through others that are held.
  void add(const Step& step, Operand operand);
  // Calls `fetch` on each of the plan's whole steps, and meanwhile drops none of them.
  void for_each_whole(const BlockPlan& plan, const std::function<void(const Step&)>& fetch);
  // The first of the outputs needs nothing more.
  void finish_output() { outputs_ = outputs_.subspan(1); }

 private:
  void drop_needless();

  std::span<const Tensor> outputs_;
  std::vector<const Step*> planned_;
  std::unordered_map<const Step*, Operand> held_;
  std::unordered_map<const Step*, bool> is_input_view_;
  double elements_ = 0;
  double elements_after_drop_ = 0;
};

}  // namespace conform::primitive
