// One call of an operator, as steps.
#pragma once

#include "references/formula/trace.h"

namespace conform::formula {

// Throws as Operator::infer does. The steps refer to it, and to the evaluation's operands.
class TracedCall {
 public:
  using Intercept = decltype(Trace::intercept);

  // These steps cannot be evaluated.
  TracedCall(const Operator& op, InputDescs inputs, const Attributes& attrs);
  TracedCall(const Operator& op, std::span<const Operand* const> operands, const Attributes& attrs,
             PrecisionOf rules);
  TracedCall(const Operator& op, const Evaluation& evaluation);
  TracedCall(const TracedCall&) = delete;
  TracedCall& operator=(const TracedCall&) = delete;

  // The inputs, attributes and axis names.
  [[nodiscard]] const Names& names() const { return names_; }
  // Runs the formula. Each output has its dtype, and `memory` if its layout is fixed.
  std::vector<Tensor> outputs(Intercept intercept = nullptr);
  // Throws unless the formula gives these outputs again when `returned` has them to give.
  void check_following(std::span<const OutputDesc> inferred);
  // It broadcasts to the input's shape. Precondition: it has an `unused`, and is given.
  Tensor unused_in(const InputSpec& input);

 private:
  void bind(InputDescs inputs, std::span<const Operand* const> operands, const Attributes& attrs);

  const Operator& op_;
  PrecisionOf rules_;
  DType float_dtype_ = DType::f32;
  Trace trace_;
  Names names_;
  Tuple returned_;
};

}  // namespace conform::formula
