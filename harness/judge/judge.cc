#include "harness/judge/judge.h"

#include <algorithm>

#include <fmt/format.h>

#include "harness/judge/echo.h"
#include "harness/judge/exact_outputs.h"
#include "harness/judge/explain/explain.h"
#include "harness/judge/judgement.h"
#include "harness/judge/reference_pass.h"
#include "harness/judge/scale_padding.h"
#include "harness/system/stopwatch.h"
#include "references/formula/mistakes.h"
#include "reports/wording.h"

namespace conform {
namespace {

struct JudgedCall {
  std::span<const TensorView> tensors;
  std::optional<Poison> poison;
  Assessment assessment;
  Judgement judgement;
};

// They share one pass of the reference, unless it follows each kernel's own choices.
void compare_calls(const Problem& problem, std::span<JudgedCall> calls, bool is_wordless) {
  const size_t together = reads_returned(problem.graph) ? 1 : calls.size();
  for (; !calls.empty(); calls = calls.subspan(together)) {
    ReferencePass pass(problem);
    for (const JudgedCall& call : calls.first(together)) pass.add_call(call.tensors, call.poison);
    const Assessment assessment = pass.run(calls.front().tensors, is_wordless);
    for (size_t i = 0; i < together; ++i) {
      calls[i].assessment = assessment;
      calls[i].judgement = pass.judgement_of(i);
    }
  }
}

// What can be said before any value is read.
Judgement judge_shapes(const Problem& problem, const std::vector<TensorView>& tensors) {
  const Graph& graph = problem.graph;
  Judgement judgement;
  add_check(judgement, problem.inference.refusal ? "refusal" : "shape");
  if (problem.inference.refusal) {
    fail(judgement, FailureKind::accepted_invalid, describe_accepted(*problem.inference.refusal));
  } else if (tensors.size() != graph.outputs.size()) {
    fail(judgement, FailureKind::shape, describe_wrong_count(tensors.size(), graph.outputs.size()));
  }
  for (size_t i = 0; i < tensors.size() && !judgement.kind; ++i) {
    const TensorDesc& got = tensors[i].desc;
    const TensorDesc& expected = problem.inference.values[graph.outputs[i]].desc;
    if (got.dtype == expected.dtype && got.shape == expected.shape) continue;
    fail(judgement, FailureKind::shape,
         describe_wrong_shape(graph.value_names[graph.outputs[i]], got, expected));
  }
  return judgement;
}

// For two identical calls whose outputs differ.
void add_second_call(Judgement& first, const Judgement& second, const JudgeOptions& options) {
  first.budget_used = std::max(first.budget_used, second.budget_used);
  if (first.kind && second.kind) return;
  if (second.kind) {
    fail(first, *second.kind, second.message);
    first.discrepancies = second.discrepancies;
  }
  if (first.kind == FailureKind::mismatch) {
    fail(first, FailureKind::nondeterministic,
         "of two identical calls one was right, and in the other " + first.message);
  }
  if (first.kind) return;
  const std::string varied = "two identical calls gave different results, both within the error bound";
  if (options.deterministic) {
    fail(first, FailureKind::nondeterministic, varied);
  } else {
    first.remarks.push_back(varied);
  }
}

// `is_second` says which of the kernel's calls was wrong.
void add_cause(Judgement& judgement, const Problem& problem, const Outputs& outputs, bool is_second,
               double seconds) {
  const Stopwatch stopwatch;
  Failure failure{problem, is_second ? outputs.repeated : outputs.tensors};
  if (judgement.kind == FailureKind::unwritten)
    failure.unwritten = is_second ? Poison::repeated_output : outputs.poison;
  const Explanation found = seconds > 0 ? explain(failure, seconds) : Explanation{};
  judgement.cause = found.sentence;
  judgement.cause_id = found.id;
  judgement.cause_line = found.source;
  // Zeros, NaNs and outputs that the warm-up inputs do not affect repeat too, without any cache.
  if (outputs.equal_warmup && judgement.kind == FailureKind::mismatch && (found.id.empty() || found.is_stale))
    judgement.message +=
        "; an earlier call with other input values at the same addresses gave the same output";
  if (!found.remark.empty()) judgement.remarks.push_back(found.remark);
  judgement.seconds.compare += stopwatch.elapsed();
}

}  // namespace

std::vector<Operand> Problem::operands() const {
  std::vector<Operand> result(inputs.size());
  std::ranges::transform(inputs, result.begin(), &StagedTensor::operand);
  for (const auto& [input, operand] : unpoisoned) result[input] = operand;
  return result;
}

OperatorPrecision Problem::precision() const {
  bool uses_bounds = !case_tolerance;
  for (const Node& node : graph.nodes) {
    for (size_t i = 0; i < node.outputs.size() && !inference.refusal; ++i)
      uses_bounds &= !tolerances.at(node.op->name, inference.values[node.outputs[i]].desc.dtype).fixed;
  }
  return [this, uses_bounds](const Operator& op, DType dtype) {
    Precision precision = tolerances.at(op.name, dtype).precision(dtype);
    precision.uses_bounds = uses_bounds;
    return precision;
  };
}

std::vector<Judgement> judge(const Problem& problem, std::span<const Outputs> kernels,
                             const JudgeOptions& options) {
  std::vector<Judgement> judgements;
  for (const Outputs& outputs : kernels) judgements.push_back(judge_shapes(problem, outputs.tensors));
  if (std::ranges::all_of(judgements, [](const Judgement& each) { return each.kind.has_value(); }))
    return judgements;

  std::vector<JudgedCall> calls;
  for (size_t i = 0; i < kernels.size(); ++i) {
    if (judgements[i].kind) continue;
    calls.push_back({kernels[i].tensors, kernels[i].poison});
    if (!kernels[i].repeated.empty()) calls.push_back({kernels[i].repeated, Poison::repeated_output});
  }
  compare_calls(problem, calls, options.needs_finite);
  auto call = calls.begin();
  for (size_t i = 0; i < kernels.size(); ++i) {
    Judgement& judgement = judgements[i];
    if (judgement.kind) continue;
    const JudgedCall& first = *call++;
    const JudgedCall* second = kernels[i].repeated.empty() ? nullptr : &*call++;
    const Assessment& assessment = first.assessment;
    if (options.needs_finite && !assessment.is_finite) {
      judgement.status = Status::inconclusive;
      continue;
    }
    judgement.inconclusive_outputs = assessment.inconclusive_outputs;
    add_part(judgement, first.judgement);
    if (judgement.elements_unjudged > 0) {
      judgement.remarks.push_back(fmt::format(
          "{} could not be checked: a correct kernel may give any value there, as after an overflow",
          counted(judgement.elements_unjudged, "element")));
    }
    const bool first_is_wrong = judgement.kind.has_value();
    if (second != nullptr) add_second_call(judgement, second->judgement, options);
    if (first_is_wrong || (second != nullptr && second->judgement.kind))
      add_cause(judgement, problem, kernels[i], !first_is_wrong, options.explain_seconds);
    for (const std::vector<TensorView>* tensors : {&kernels[i].tensors, &kernels[i].repeated}) {
      for (size_t k = 0; k < tensors->size() && !judgement.kind; ++k)
        check_scale_padding(judgement, (*tensors)[k], problem.graph.value_names[problem.graph.outputs[k]]);
    }
    const std::optional<std::string> doubt = assessment.inconclusive || judgement.kind
                                                 ? assessment.inconclusive
                                                 : describe_echo(problem, first.tensors);
    if (doubt) add_part(judgement, {.status = Status::inconclusive, .message = *doubt});
  }
  return judgements;
}

Assessment assess(const Problem& problem) {
  std::vector<TensorView> returned;
  if (reads_returned(problem.graph))
    is_possible([&] { returned = exact_outputs(problem, problem.graph).rounded; });
  return ReferencePass(problem).run(returned);
}

}  // namespace conform
