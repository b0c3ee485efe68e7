// Elementwise steps of one shape, computed together a short run at a time. Only the last one's elements
// leave the first cache.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "references/primitives/elements.h"

namespace conform::primitive {

// Gets the elements [first, first + count) of a box. It is called as an OutputSink is.
using ReceiveRun = std::function<void(int64_t first, int64_t count, const BoundedRun& run)>;

class FusedSteps {
 public:
  explicit FusedSteps(Shape shape) : shape_(std::move(shape)) {}

  // Both return a number by which later steps name it. The rule must outlive this.
  size_t add_operand(const Operand& part);
  size_t add_step(const RunRule& rule, bool is_exact, std::vector<size_t> operands);

  // The last step.
  [[nodiscard]] Operand compute() const;
  // The same in short runs, of which none is kept. Precondition: it is not exact.
  void stream(const ReceiveRun& receive) const;
  // The same, but each error is the mean along the last axis, which saves holding two planes.
  [[nodiscard]] Operand compute_for_sum() const;

 private:
  struct Node {
    std::optional<ElementReader> reader;  // Of an operand. The rest is of a step.
    const RunRule* rule = nullptr;
    bool is_exact = false;
    std::vector<size_t> operands;
  };

  class Task;

  // For each node. A step takes that of one which nothing reads any more.
  [[nodiscard]] std::vector<size_t> choose_buffers() const;

  Shape shape_;
  std::vector<Node> nodes_;
};

}  // namespace conform::primitive
