// The values that a formula assigns on its way, to find the one at which a bound is lost.
#pragma once

#include <memory>
#include <vector>

#include "references/formula/call.h"

namespace conform {

// Each statement that gives a float tensor with elements, and then the `return`. It refers to the evaluation.
class StatementValues {
 public:
  StatementValues(const Operator& op, const Evaluation& evaluation);

  [[nodiscard]] size_t count() const { return statements_.size(); }
  [[nodiscard]] const Statement& statement(size_t i) const { return *statements_[i]; }
  // Precondition of these two: it is not the `return`. The value is sent as output 0, as the next step reads
  // it.
  [[nodiscard]] OutputDesc desc(size_t i) const { return {make_desc(DType::f64, values_[i]->shape)}; }
  void stream(size_t i, OutputSink& sink) const;

 private:
  formula::TracedCall call_;
  std::vector<const Statement*> statements_;
  std::vector<formula::Tensor> values_;
};

}  // namespace conform
