#include "harness/judge/reference_pass.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/inconclusive.h"
#include "harness/system/errors.h"
#include "harness/system/interrupts.h"
#include "harness/system/stopwatch.h"

namespace conform {
namespace {

std::string describe_override(const Problem& problem) {
  if (problem.case_tolerance) return to_string(*problem.case_tolerance) + " (from the case)";
  const ToleranceTable usual{.rounding = problem.tolerances.rounding};
  std::set<std::string> overrides;
  for (const Node& node : problem.graph.nodes) {
    if (only_moves(node, problem.inference)) continue;
    std::set<DType> dtypes = {problem.inference.values[node.outputs[0]].desc.dtype};
    for (const TensorDesc* input : input_descs(node, problem.inference.values)) {
      if (input != nullptr && is_storage_only(input->dtype)) dtypes.insert(input->dtype);
    }
    for (const DType dtype : dtypes) {
      const Tolerance tolerance = problem.tolerances.at(node.op->name, dtype);
      if (tolerance != usual.at("", dtype)) overrides.insert(to_string(tolerance, dtype));
    }
  }
  return fmt::format("{}", fmt::join(overrides, "; "));
}

}  // namespace

ReferencePass::ReferencePass(const Problem& problem)
    : problem_(problem), judges_(problem.graph.outputs.size()) {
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

void ReferencePass::add_call(std::span<const TensorView> tensors, std::optional<Poison> poison) {
  for (size_t i = 0; i < tensors.size(); ++i) {
    judges_[i].emplace_back(problem_.graph.value_names[problem_.graph.outputs[i]], tensors[i],
                            OutputRule{tolerances_[i], problem_.case_tolerance.has_value(),
                                       problem_.tolerances.keeps_nan_payloads},
                            poison);
  }
}

Assessment ReferencePass::run(std::span<const TensorView> returned, bool is_wordless) {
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

Judgement ReferencePass::judgement_of(size_t call) const {
  Judgement judgement = common_;
  for (const std::deque<OutputJudge>& judges : judges_) judges[call].add_to(judgement);
  return judgement;
}

template <class Action>
void ReferencePass::to_each(size_t output, const Action& action) {
  if (interrupt_requested()) throw Interrupted();
  const Stopwatch stopwatch;
  for (OutputJudge& each : judges_[output]) action(each);
  const std::lock_guard lock(mutex_);
  thread_seconds_ += stopwatch.elapsed();
  threads_.insert(std::this_thread::get_id());
}

void ReferencePass::bits(size_t output, int64_t first, int64_t count, const std::byte* elements) {
  to_each(output, [&](OutputJudge& each) { each.bits(first, count, elements); });
}

void ReferencePass::values(size_t output, int64_t first, std::span<const double> values,
                           std::span<const double> bounds) {
  if (!values.empty()) rows(output, {first, std::ssize(values), 0}, values, bounds);
}

void ReferencePass::rows(size_t output, const OutputRows& where, std::span<const double> values,
                         std::span<const double> bounds) {
  sharpness_[output].add(values, bounds);
  to_each(output, [&](OutputJudge& each) { each.rows(where, values, bounds); });
}

void ReferencePass::allow(size_t output, const WholeTensorTests& tests) {
  for (OutputJudge& each : judges_[output]) each.allow(tests);
}

}  // namespace conform
