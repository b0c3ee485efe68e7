// Chooses the blocks in which to compute a step, and the earlier steps that are better computed once.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "references/primitives/step.h"

namespace conform::primitive {

class BlockPlan {
 public:
  struct Entry {
    const Step* step;
    bool is_whole;                 // It is computed once, before the blocks.
    std::vector<size_t> operands;  // As entries. Empty if is_whole.
  };

  // What one block needs of one entry.
  struct Demand {
    std::optional<Box> box;  // Nothing if it needs no element.
    std::vector<Box> parts;  // Of each operand.
  };

  // `is_held` says which steps are at hand already.
  BlockPlan(const Step& target, const std::function<bool(const Step&)>& is_held);

  // Each comes after its operands, so the target is last.
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] int64_t block_count() const;
  [[nodiscard]] Box block(int64_t index) const;
  [[nodiscard]] std::vector<Demand> demands(const Box& block) const { return demands(block, false); }
  // About the most computed elements that a block has at once.
  [[nodiscard]] double peak() const;
  // The most elements that a step reads of a whole one for a block. It may copy them.
  [[nodiscard]] double largest_part() const;

 private:
  // For each entry, the last that reads it.
  [[nodiscard]] std::vector<size_t> last_readers() const;
  // With `meets_all`, for a block of that size that meets every piece of each concatenation.
  [[nodiscard]] std::vector<Demand> demands(const Box& block, bool meets_all) const;
  struct Volumes {
    std::vector<double> of_entries;
    double cost = 0;  // Their sum, with more for thin matmuls.
  };

  // The most elements of each entry that a block computes, judging by the first and the last.
  [[nodiscard]] Volumes volumes() const;
  // The share of the blocks that need each entry.
  [[nodiscard]] std::vector<double> shares() const;
  void choose_block_shape();
  bool divide_block(int64_t parts, Volumes& now);
  bool mark_repeated_steps();

  std::vector<Entry> entries_;
  Shape block_shape_;
};

}  // namespace conform::primitive
