#include "harness/judge/inconclusive.h"

#include <algorithm>
#include <deque>

#include "references/formula/evaluate_graph.h"
#include "references/formula/statements.h"

namespace conform {
namespace {

class LoosenessSink : public OutputSink {
 public:
  explicit LoosenessSink(std::span<const OutputDesc> outputs) {
    for (const OutputDesc& output : outputs) outputs_.emplace_back(output.desc.dtype, Tolerance{});
  }

  void bits(size_t /*output*/, int64_t /*first*/, int64_t /*count*/, const std::byte* /*elements*/) override {
  }
  void values(size_t output, int64_t /*first*/, std::span<const double> values,
              std::span<const double> bounds) override {
    outputs_[output].add(values, bounds);
  }

  [[nodiscard]] bool has(Looseness kind) const {
    return std::ranges::any_of(outputs_, [&](const Sharpness& output) { return output.looseness() >= kind; });
  }

 private:
  std::deque<Sharpness> outputs_;
};

// Bisects for a statement that is loose after one that is not.
std::string loose_statement(const Operator& op, const Evaluation& evaluation, Looseness kind) {
  StatementValues statements(op, evaluation);
  size_t low = 0;
  for (size_t high = statements.count() - 1; low < high;) {
    const size_t middle = low + (high - low) / 2;
    const std::array outputs = {statements.desc(middle)};
    LoosenessSink sink(outputs);
    statements.stream(middle, sink);
    sink.has(kind) ? high = middle : low = middle + 1;
  }
  const Statement& lost = statements.statement(low);
  const SourceLine line = op.source_of(lost.place.line);
  return line.text.empty() ? fmt::format("{}, `{}`", line.place, lost.source)
                           : fmt::format("`{}`", line.text);
}

// Empty if the tolerance is to blame, or a stock operator on its own.
std::string loose_step(const Problem& problem, std::span<const TensorView> returned, Looseness kind) {
  struct Found {
    std::string step;
  };
  std::vector<OutputDesc> outputs;
  outputs.reserve(problem.graph.outputs.size());
  for (const ValueId output : problem.graph.outputs) outputs.push_back(problem.inference.values[output]);
  LoosenessSink unused(outputs);
  const auto observe = [&](const Node& node, const Evaluation& evaluation) {
    LoosenessSink sink(evaluation.outputs);
    node.op->evaluate(evaluation.into(sink));
    if (!sink.has(kind)) return;
    std::string step =
        problem.graph.nodes.size() > 1 ? fmt::format("node '{}' ({})", node.name, node.op->name) : "";
    if (!node.op->is_stock) step += (step.empty() ? "" : ", ") + loose_statement(*node.op, evaluation, kind);
    throw Found{step.empty() ? node.op->name : step};
  };
  try {
    evaluate_graph(problem.graph, problem.inference, problem.operands(), problem.precision(), unused,
                   returned, observe);
  } catch (const Found& found) {
    return found.step;
  }
  return "";
}

}  // namespace

std::string describe_loose_output(const Problem& problem, std::span<const TensorView> returned, size_t output,
                                  const Sharpness& sharpness) {
  const std::string& name = problem.graph.value_names[problem.graph.outputs[output]];
  const Looseness kind = sharpness.looseness();
  const std::string step = loose_step(problem, returned, kind);
  if (kind == Looseness::unbounded) {
    return fmt::format(
        "{:.3g}% of {} has no finite error bound, so any value would pass there. The bound becomes infinite "
        "at {}, where a value may overflow, a divisor may be zero, a NaN may be skipped, or a near tie may "
        "go "
        "either way. Choose inputs that avoid that",
        100 * sharpness.unbounded_share(), name, step.empty() ? "the last step" : step);
  }
  return fmt::format(
      "an error of 50% in {} would also have passed. {}", name,
      step.empty()
          ? "The tolerance is too wide for values of this size: tighten it, or use larger inputs"
          : fmt::format("The error bound grows too wide at {}, where rounding errors become as large as the "
                        "values. Test fewer steps at once, or use inputs that neither cancel nor underflow",
                        step));
}

}  // namespace conform
