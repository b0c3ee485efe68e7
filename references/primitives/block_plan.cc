#include "references/primitives/block_plan.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace conform::primitive {
namespace {

constexpr double kBlockElements = 1 << 15;
constexpr double kMatmulBlockElements = 1 << 20;
constexpr int64_t kShortestRun = 16;
// A step is computed once if the blocks together would compute it more often than this.
constexpr double kMostRepeats = 3;

Box hull_of(Box a, const Box& b) {
  for (size_t axis = 0; axis < a.size(); ++axis)
    a[axis] = {std::min(a[axis].begin, b[axis].begin), std::max(a[axis].end, b[axis].end)};
  return a;
}

// A thin block of a matmul reads as much of its operands as a square one, and a long sum outweighs the steps
// around it.
double cost_of(const Step& step, const Box& box) {
  Shape shape = shape_of(box);
  for (size_t back = 1; step.is_matmul && back <= 2; ++back) {
    const size_t axis = shape.size() - back;
    shape[axis] = std::max(shape[axis], std::min<int64_t>(step.shape[axis], 256));
  }
  const int64_t weight = step.is_matmul ? std::clamp<int64_t>(step.products / 64, 1, 16) : 1;
  return static_cast<double>(weight * element_count(shape));
}

}  // namespace

BlockPlan::BlockPlan(const Step& target, const std::function<bool(const Step&)>& is_held) {
  std::unordered_map<const Step*, size_t> numbers;
  const std::function<size_t(const Step&)> visit = [&](const Step& step) {
    if (const auto found = numbers.find(&step); found != numbers.end()) return found->second;
    Entry entry{&step, &step != &target && (is_held(step) || !step.needs)};
    for (size_t i = 0; !entry.is_whole && i < step.operands.size(); ++i)
      entry.operands.push_back(visit(*step.operands[i]));
    entries_.push_back(std::move(entry));
    return numbers[&step] = entries_.size() - 1;
  };
  visit(target);
  do {
    choose_block_shape();
  } while (mark_repeated_steps());
}

std::vector<size_t> BlockPlan::last_readers() const {
  std::vector<size_t> readers(entries_.size());
  for (size_t i = 0; i < entries_.size(); ++i) {
    for (const size_t operand : entries_[i].operands) readers[operand] = i;
  }
  return readers;
}

int64_t BlockPlan::block_count() const {
  const Shape& shape = entries_.back().step->shape;
  int64_t count = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis) count *= ceil_div(shape[axis], block_shape_[axis]);
  return count;
}

Box BlockPlan::block(int64_t index) const {
  const Shape& shape = entries_.back().step->shape;
  Box box(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    const int64_t blocks = ceil_div(shape[axis], block_shape_[axis]);
    const int64_t begin = index % blocks * block_shape_[axis];
    box[axis] = {begin, begin + std::min(block_shape_[axis], shape[axis] - begin)};
    index /= blocks;
  }
  return box;
}

std::vector<BlockPlan::Demand> BlockPlan::demands(const Box& block, bool meets_all) const {
  std::vector<Demand> demands(entries_.size());
  demands.back().box = block;
  for (size_t i = entries_.size(); i-- > 0;) {
    const auto& [step, is_whole, operands] = entries_[i];
    auto& [box, parts] = demands[i];
    if (!box || is_whole) continue;
    if (step->needs) {
      parts = step->needs(*box);
    } else {
      box = box_of(step->shape);
      for (const Tensor& operand : step->operands) parts.push_back(box_of(operand->shape));
    }
    for (size_t k = 0; k < operands.size(); ++k) {
      if (const std::optional<size_t> axis = step->joined_axis;
          meets_all && axis && parts[k][*axis].size() == 0)
        parts[k][*axis] = {0, std::min((*box)[*axis].size(), step->operands[k]->shape[*axis])};
      std::optional<Box>& wanted = demands[operands[k]].box;
      if (element_count(shape_of(parts[k])) > 0) wanted = wanted ? hull_of(*wanted, parts[k]) : parts[k];
    }
  }
  return demands;
}

BlockPlan::Volumes BlockPlan::volumes() const {
  std::vector<double> volumes(entries_.size());
  std::vector<double> costs(entries_.size());
  for (const int64_t index : {int64_t{0}, block_count() - 1}) {
    const std::vector<Demand> needed = demands(block(index), true);
    for (size_t i = 0; i < entries_.size(); ++i) {
      const std::optional<Box>& box = needed[i].box;
      if (!box || entries_[i].is_whole) continue;
      volumes[i] = std::max(volumes[i], static_cast<double>(element_count(shape_of(*box))));
      costs[i] = std::max(costs[i], cost_of(*entries_[i].step, *box));
    }
  }
  return {std::move(volumes), std::reduce(costs.begin(), costs.end())};
}

std::vector<double> BlockPlan::shares() const {
  const std::vector<Demand> needed = demands(block(0), true);
  std::vector<double> shares(entries_.size());
  shares.back() = 1;
  for (size_t i = entries_.size(); i-- > 0;) {
    const auto& [step, is_whole, operands] = entries_[i];
    const std::optional<size_t> axis = step->joined_axis;
    const std::optional<Box>& box = needed[i].box;
    for (size_t k = 0; box && k < operands.size(); ++k) {
      const double met =
          axis ? static_cast<double>(std::max((*box)[*axis].size(), step->operands[k]->shape[*axis])) /
                     static_cast<double>(step->shape[*axis])
               : 1;
      shares[operands[k]] = std::min(1.0, shares[operands[k]] + shares[i] * met);
    }
  }
  return shares;
}

double BlockPlan::peak() const {
  std::vector<double> held = volumes().of_entries;
  const std::vector<size_t> readers = last_readers();
  double now = 0;
  double most = 0;
  for (size_t i = 0; i < entries_.size(); ++i) {
    now += held[i];
    most = std::max(most, now);
    for (const size_t operand : entries_[i].operands) {
      if (readers[operand] == i) now -= std::exchange(held[operand], 0);
    }
  }
  return most;
}

double BlockPlan::largest_part() const {
  const std::vector<Demand> needed = demands(block(0), true);
  int64_t most = 0;
  for (size_t i = 0; i < entries_.size(); ++i) {
    for (size_t k = 0; k < needed[i].parts.size(); ++k) {
      if (!entries_[i].step->is_view && entries_[entries_[i].operands[k]].is_whole)
        most = std::max(most, element_count(shape_of(needed[i].parts[k])));
    }
  }
  return static_cast<double>(most);
}

// Divides the outermost axis that saves about as much as any, unless none saves much.
bool BlockPlan::divide_block(int64_t parts, Volumes& now) {
  std::optional<size_t> best;
  for (size_t axis = 0; axis < block_shape_.size(); ++axis) {
    const int64_t extent = block_shape_[axis];
    if (ceil_div(extent, parts / 2) <= (axis + 1 == block_shape_.size() && axis > 0 ? kShortestRun : 1))
      continue;
    block_shape_[axis] = ceil_div(extent, parts);
    Volumes divided = volumes();
    block_shape_[axis] = extent;
    if (divided.cost >= (best ? 0.7 : 0.9) * now.cost) continue;
    best = axis;
    now = std::move(divided);
  }
  if (best) block_shape_[*best] = ceil_div(block_shape_[*best], parts);
  return best.has_value();
}

// Halving may save nothing where a finer cut does, as along a concatenation.
void BlockPlan::choose_block_shape() {
  constexpr int64_t kMostParts = int64_t{1} << 17;
  block_shape_ = entries_.back().step->shape;
  double most = kBlockElements;
  for (const Entry& entry : entries_) {
    if (entry.is_whole || entry.step->products == 0) continue;
    // A computed operand must fit too, with enough rows to keep the product quick.
    const bool reads_held = entries_[entry.operands[0]].is_whole && entries_[entry.operands[1]].is_whole;
    most = std::max(most, kMatmulBlockElements / (reads_held || !entry.step->is_matmul ? 16 : 1));
  }
  Volumes now = volumes();
  for (int64_t parts = 2; parts <= kMostParts && std::ranges::max(now.of_entries) > most;)
    parts = divide_block(parts, now) ? 2 : 2 * parts;
}

// Marks those nearest the target, since what only they read is then no part of a block.
bool BlockPlan::mark_repeated_steps() {
  const std::vector<double> per_block = volumes().of_entries;
  const std::vector<double> share = shares();
  const auto blocks = static_cast<double>(block_count());
  std::vector<bool> is_read(entries_.size());
  is_read.back() = true;
  bool has_marked = false;
  for (size_t i = entries_.size(); i-- > 0;) {
    Entry& entry = entries_[i];
    if (!is_read[i]) continue;
    if (i + 1 < entries_.size() && !entry.step->is_view &&
        per_block[i] * blocks * share[i] > kMostRepeats * static_cast<double>(entry.step->count())) {
      entry = {entry.step, true};
      has_marked = true;
    }
    for (const size_t operand : entry.operands) is_read[operand] = true;
  }
  // Drops what nothing reads any more.
  std::vector<size_t> numbers(entries_.size());
  std::vector<Entry> kept;
  for (size_t i = 0; i < entries_.size(); ++i) {
    numbers[i] = kept.size();
    if (!is_read[i]) continue;
    kept.push_back(std::move(entries_[i]));
    for (size_t& operand : kept.back().operands) operand = numbers[operand];
  }
  entries_ = std::move(kept);
  return has_marked;
}

}  // namespace conform::primitive
