#include "references/primitives/held_steps.h"

#include <algorithm>
#include <unordered_set>

namespace conform::primitive {

bool HeldSteps::is_input_view(const Step& step) {
  if (const auto found = is_input_view_.find(&step); found != is_input_view_.end()) return found->second;
  const bool is_one = step.is_view && std::ranges::all_of(step.operands, [&](const Tensor& each) {
                        return is_input_view(*each);
                      });
  return is_input_view_[&step] = is_one;
}

const Operand* HeldSteps::find(const Step& step) const {
  const auto found = held_.find(&step);
  return found != held_.end() ? &found->second : nullptr;
}

void HeldSteps::add(const Step& step, Operand operand) {
  // Each search visits every step that is left, so it waits until there is something to gain.
  constexpr double kWorthASearch = 0x1p21;
  held_[&step] = std::move(operand);
  if (!is_input_view(step)) elements_ += static_cast<double>(step.count());
  if (elements_ > elements_after_drop_ + kWorthASearch) drop_needless();
}

void HeldSteps::for_each_whole(const BlockPlan& plan, const std::function<void(const Step&)>& fetch) {
  const size_t begin = planned_.size();
  for (const BlockPlan::Entry& entry : plan.entries()) {
    if (entry.is_whole) planned_.push_back(entry.step);
  }
  for (size_t i = begin; i < planned_.size(); ++i) fetch(*planned_[i]);
  planned_.resize(begin);
}

void HeldSteps::drop_needless() {
  std::unordered_set<const Step*> needed;
  std::vector<const Step*> to_visit = planned_;
  for (const Tensor& output : outputs_) to_visit.push_back(output.get());
  while (!to_visit.empty()) {
    const Step* step = to_visit.back();
    to_visit.pop_back();
    if (!needed.insert(step).second || held_.contains(step)) continue;
    for (const Tensor& operand : step->operands) to_visit.push_back(operand.get());
  }
  std::erase_if(held_, [&](const auto& entry) {
    if (needed.contains(entry.first) || is_input_view(*entry.first)) return false;
    elements_ -= static_cast<double>(entry.first->count());
    return true;
  });
  elements_after_drop_ = elements_;
}

}  // namespace conform::primitive
