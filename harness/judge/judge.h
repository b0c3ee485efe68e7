// Judges a kernel's outputs against the reference, and says what is wrong with them. It needs only tensors:
// no case, backend or file.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/judge/tolerance.h"
#include "harness/memory/staged_tensor.h"
#include "references/formula/evaluate_graph.h"
#include "reports/results.h"

namespace conform {

inline constexpr double kDefaultExplainSeconds = 10;

struct JudgeOptions {
  // The most time to spend on the cause of one failure. 0 looks for none.
  double explain_seconds = kDefaultExplainSeconds;
  bool deterministic = false;  // Fail outputs that differ between two calls, even within the bound.
  // For inputs that may simply be dropped. If the reference has a NaN or an infinity, the status is
  // `inconclusive` with nothing compared, and that status never has a message.
  bool needs_finite = false;
};

// Judges what a kernel returned for one call of an operator. Outputs of the wrong number, shape or dtype are
// a failure, and so are any outputs for an invalid call. The tensors are read in place, with any strides.
//
// `inputs` are in signature order, with nothing for an optional one that is left out, and may stop early.
// Attributes that are left out take their defaults. Precondition: each that is given has its AttrSpec's type.
// Throws std::invalid_argument if the arguments do not fit the signature, UnusableNode for a call that the
// operator does not define, or Interrupted.
Judgement judge(const Operator& op, const Attributes& attrs,
                const std::vector<std::optional<TensorView>>& inputs, const std::vector<TensorView>& outputs,
                const ToleranceTable& tolerances = {}, const JudgeOptions& options = {});

// The same for a graph, with a tensor for each of its inputs.
Judgement judge(const Graph& graph, const std::vector<TensorView>& inputs,
                const std::vector<TensorView>& outputs, const ToleranceTable& tolerances = {},
                const JudgeOptions& options = {});

// What is to be computed, and how strictly it is judged.
struct Problem {
  const Graph& graph;
  const Inference& inference;
  std::vector<StagedTensor> inputs;
  ToleranceTable tolerances;
  std::optional<FixedTolerance> case_tolerance;  // Replaces the table, even where data is only moved.
  // Other values at the same addresses, for an earlier call that a stale cache would remember. May be empty.
  std::vector<StagedTensor> warmup_inputs;
  // For the reference, in place of inputs whose unused elements hold poison.
  std::map<size_t, Operand> unpoisoned;

  [[nodiscard]] std::vector<Operand> operands() const;
  [[nodiscard]] OperatorPrecision precision() const;
};

// What one kernel returned for a problem.
struct Outputs {
  std::vector<TensorView> tensors;
  std::optional<Poison> poison;  // What they were pre-filled with, if some may never have been written.
  // Those of a second, identical call, if they differ. They were pre-filled with Poison::repeated_output.
  std::vector<TensorView> repeated;
  bool equal_warmup = false;  // The call with the warm-up inputs gave the same.
};

// What the two above come to: a judgement for each kernel, from one pass of the reference.
std::vector<Judgement> judge(const Problem& problem, std::span<const Outputs> kernels,
                             const JudgeOptions& options);

// What the reference shows with no kernel.
struct Assessment {
  std::optional<std::string> inconclusive;  // The message that a correct kernel would get in place of a pass.
  std::vector<std::string> inconclusive_outputs;
  bool is_finite = true;  // Every value that it computed for an output.
};

// Precondition: the call is valid.
Assessment assess(const Problem& problem);

}  // namespace conform
