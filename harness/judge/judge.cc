#include "harness/judge/judge.h"

#include <algorithm>
#include <deque>
#include <set>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/exact_outputs.h"
#include "harness/judge/explain/explain.h"
#include "harness/judge/inconclusive.h"
#include "harness/judge/judgement.h"
#include "harness/judge/output_judge.h"
#include "harness/system/errors.h"
#include "harness/system/interrupts.h"
#include "harness/system/stopwatch.h"
#include "references/formula/mistakes.h"
#include "reports/wording.h"

namespace conform {
namespace {

std::string describe_override(const Problem& problem) {
  if (problem.case_tolerance) return to_string(*problem.case_tolerance) + " (from the case)";
  const ToleranceTable usual{.rounding = problem.tolerances.rounding};
  std::set<std::string> overrides;
  for (const Node& node : problem.graph.nodes) {
    std::set<DType> dtypes = {problem.inference.values[node.outputs[0]].desc.dtype};
    for (const TensorDesc* input : input_descs(node, problem.inference.values)) {
      if (input != nullptr && is_storage_only(input->dtype)) dtypes.insert(input->dtype);
    }
    for (const DType dtype : dtypes) {
      const Tolerance tolerance = problem.tolerances.at(node.op->name, dtype);
      if (!only_moves(node, problem.inference) && tolerance != usual.at("", dtype))
        overrides.insert(to_string(tolerance, dtype));
    }
  }
  return fmt::format("{}", fmt::join(overrides, "; "));
}

// One pass of the reference, with each block compared to that output of every call.
class ReferencePass : public OutputSink {
 public:
  explicit ReferencePass(const Problem& problem) : problem_(problem), judges_(problem.graph.outputs.size()) {
    std::vector<const Operator*> makers(problem.graph.value_names.size());
    for (const Node& node : problem.graph.nodes) {
      for (const ValueId output : node.outputs) makers[output] = node.op;
    }
    for (const ValueId output : problem.graph.outputs) {
      const DType dtype = problem.inference.values[output].desc.dtype;
      tolerances_.push_back(problem.case_tolerance ? Tolerance{.fixed = problem.case_tolerance}
                                                   : problem.tolerances.at(makers[output]->name, dtype));
      sharpness_.emplace_back(dtype, tolerances_.back());
    }
  }

  // Precondition: the tensors have the shapes and dtypes that the reference infers.
  void add_call(std::span<const TensorView> tensors, std::optional<Poison> poison) {
    for (size_t i = 0; i < tensors.size(); ++i) {
      judges_[i].emplace_back(problem_.graph.value_names[problem_.graph.outputs[i]], tensors[i],
                              OutputRule{tolerances_[i], problem_.case_tolerance.has_value()}, poison);
    }
  }

  // Saying where a bound was lost takes further passes, which `is_wordless` saves.
  Assessment run(std::span<const TensorView> returned, bool is_wordless = false) {
    const Stopwatch stopwatch;
    const Graph& graph = problem_.graph;
    common_.tolerance_override = describe_override(problem_);
    try {
      evaluate_graph(graph, problem_.inference, problem_.operands(), problem_.precision(), *this, returned);
    } catch (const OutsideContract& error) {
      judges_.clear();
      return {fmt::format(
          "the operator is not defined for these inputs: {}. Give the indices a `range` or a fill that fits",
          error.what())};
    }
    Assessment assessment;
    for (size_t output = 0; output < graph.outputs.size(); ++output) {
      const Sharpness& sharpness = sharpness_[output];
      assessment.is_finite &= sharpness.is_finite();
      if (problem_.inference.values[graph.outputs[output]].desc.count() > 0)
        common_.sharpness = std::max(common_.sharpness.value_or(0), sharpness.share());
      if (sharpness.looseness() == Looseness::none) continue;
      assessment.inconclusive_outputs.push_back(graph.value_names[graph.outputs[output]]);
      if (!assessment.inconclusive)
        assessment.inconclusive =
            is_wordless ? "" : describe_loose_output(problem_, returned, output, sharpness);
    }
    // Comparing runs inside the reference's threads, so its wall time is their average.
    common_.seconds.compare = thread_seconds_ / static_cast<double>(std::max<size_t>(threads_.size(), 1));
    common_.seconds.reference = std::max(stopwatch.elapsed() - common_.seconds.compare, 0.0);
    return assessment;
  }

  // After `run`. Calls are numbered as they were added.
  [[nodiscard]] Judgement judgement_of(size_t call) const {
    Judgement judgement = common_;
    for (const std::deque<OutputJudge>& judges : judges_) judges[call].add_to(judgement);
    return judgement;
  }

  void bits(size_t output, int64_t first, int64_t count, const std::byte* elements) override {
    to_each(output, [&](OutputJudge& each) { each.bits(first, count, elements); });
  }
  void values(size_t output, int64_t first, std::span<const double> values,
              std::span<const double> bounds) override {
    sharpness_[output].add(values, bounds);
    to_each(output, [&](OutputJudge& each) { each.values(first, values, bounds); });
  }
  void allow(size_t output, const WholeTensorTests& tests) override {
    for (OutputJudge& each : judges_[output]) each.allow(tests);
  }

 private:
  template <class Action>
  void to_each(size_t output, const Action& action) {
    if (interrupt_requested()) throw Interrupted();
    const Stopwatch stopwatch;
    for (OutputJudge& each : judges_[output]) action(each);
    const std::lock_guard lock(mutex_);
    thread_seconds_ += stopwatch.elapsed();
    threads_.insert(std::this_thread::get_id());
  }

  const Problem& problem_;
  std::vector<std::deque<OutputJudge>> judges_;  // By output, then by call.
  std::vector<Tolerance> tolerances_;            // These two by output.
  std::deque<Sharpness> sharpness_;
  Judgement common_;  // What is the same for every call.
  std::mutex mutex_;
  double thread_seconds_ = 0;
  std::set<std::thread::id> threads_;
};

struct JudgedCall {
  std::span<const TensorView> tensors;
  std::optional<Poison> poison;
  Assessment assessment;
  Judgement judgement;
};

TensorView changed_throughout(const TensorView& output) {
  const DType dtype = output.desc.dtype;
  const NewTensor changed(make_desc(dtype, output.desc.shape));
  std::byte* element = changed.data;
  for (const double x : TensorReader(output).all_values()) {
    const double other = x > 0 ? (lowest_of(dtype) < 0 ? -x : 0) : 1;
    store_scalar(dtype, other, std::exchange(element, element + size_of(dtype)));
  }
  return changed.view;
}

// A user's formula may only echo the kernel. Precondition: these outputs pass.
std::optional<std::string> describe_echo(const Problem& problem, std::span<const TensorView> outputs) {
  const auto may_echo = [](const Node& node) { return node.op->reads_returned && !node.op->is_stock; };
  for (size_t i = 0; i < outputs.size() && std::ranges::any_of(problem.graph.nodes, may_echo); ++i) {
    if (outputs[i].desc.count() == 0) continue;
    std::vector<TensorView> wrong(outputs.begin(), outputs.end());
    wrong[i] = changed_throughout(outputs[i]);
    ReferencePass pass(problem);
    pass.add_call(wrong, std::nullopt);
    if (pass.run(wrong, true).inconclusive || pass.judgement_of(0).kind) continue;
    return fmt::format(
        "other values in all of {} would also have passed. The formula must say which of those that "
        "`returned` gives are right",
        problem.graph.value_names[problem.graph.outputs[i]]);
  }
  return std::nullopt;
}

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

// Tensor cores read whole tiles of scales, and a NaN in the padding would reach their results.
void check_scale_padding(Judgement& judgement, const TensorView& scales, const std::string& name) {
  if (scales.desc.layout != Layout::tiles_128x4) return;
  const NewTensor padded(scales.desc);
  copy_elements(scales, padded.view);
  const int64_t bytes = storage_count(scales.desc) * size_of(scales.desc.dtype);
  if (!std::equal(padded.data, padded.data + bytes, scales.data))
    fail(judgement, FailureKind::mismatch,
         fmt::format("the padding that completes the tiles of {} is not zero", name));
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
  return [this](const Operator& op, DType dtype) { return tolerances.at(op.name, dtype).precision(dtype); };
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
