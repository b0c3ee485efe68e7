#include "harness/judge/explain/comparison.h"

#include <algorithm>
#include <cmath>

#include "harness/judge/compare.h"
#include "harness/system/errors.h"
#include "harness/system/interrupts.h"
#include "references/formula/formula.h"
#include "references/formula/node_call.h"

namespace conform {
namespace {

// A mistake that does not fit is dropped at the end of a step.
constexpr size_t kCandidateStep = 512;

const Node& maker_of(const Graph& graph, size_t output) {
  return *std::ranges::find_if(graph.nodes, [&](const Node& node) {
    return std::ranges::count(node.outputs, graph.outputs[output]) > 0;
  });
}

class JudgingSink : public OutputSink {
 public:
  JudgingSink(const Problem& problem, const Comparison& comparison, const JudgedReceiver& receive)
      : problem_(problem), comparison_(comparison), receive_(receive) {}

  void bits(size_t output, int64_t first, int64_t count, const std::byte* elements) override {
    const ComparedOutput& compared = comparison_[output];
    const Tolerance tolerance{.fixed = problem_.case_tolerance};
    send(output, first, static_cast<size_t>(count), [&](size_t i, size_t position) {
      const std::byte* element = elements + static_cast<int64_t>(i) * size_of(compared.dtype);
      const double expected = load_scalar(compared.dtype, element);
      if (tolerance.fixed) return judged(compared, position, expected, 0, tolerance);
      const bool is_any_nan = !problem_.tolerances.keeps_nan_payloads && std::isnan(expected) &&
                              std::isnan(compared.got[position]);
      return Judged{expected, 0,
                    is_any_nan || load_bits(compared.dtype, element) == compared.bits_at(position)};
    });
  }

  void values(size_t output, int64_t first, std::span<const double> values,
              std::span<const double> bounds) override {
    const ComparedOutput& compared = comparison_[output];
    const Tolerance tolerance =
        problem_.case_tolerance
            ? Tolerance{.fixed = problem_.case_tolerance}
            : problem_.tolerances.at(maker_of(problem_.graph, output).op->name, compared.dtype);
    send(output, first, values.size(), [&](size_t i, size_t position) {
      return judged(compared, position, values[i], bounds[i], tolerance);
    });
  }

 private:
  static Judged judged(const ComparedOutput& compared, size_t position, double value, double bound,
                       const Tolerance& tolerance) {
    const ElementVerdict verdict =
        judge_element(compared.got[position], value, bound, compared.dtype, tolerance);
    const bool is_rounded = is_float(compared.dtype) && verdict.allowed == 0;
    return {is_rounded ? format_of(compared.dtype).round(value) : value,
            static_cast<float>(kF32.round(verdict.allowed)), verdict.passes};
  }

  template <class Judge>
  void send(size_t output, int64_t first, size_t count, const Judge& judge) {
    std::vector<Judged> block;
    for (size_t done = 0; done < count; done += kCandidateStep) {
      const size_t at = static_cast<size_t>(first) + done;
      block.resize(std::min(kCandidateStep, count - done));
      for (size_t i = 0; i < block.size(); ++i) block[i] = judge(done + i, at + i);
      receive_(output, at, block);
    }
  }

  const Problem& problem_;
  const Comparison& comparison_;
  const JudgedReceiver& receive_;
};

std::vector<std::string_view> axis_names_of(const Problem& problem, const Node& maker, const Shape& shape) {
  const NodeCall call(maker, problem.inference, problem.inputs.size());
  const Diagnostics* diagnostics = diagnostics_for(*maker.op, call.desc());
  if (diagnostics == nullptr) return axis_names_from_shapes(*maker.op, call.desc().inputs, shape);
  const size_t rank = shape.size();
  std::vector<std::string_view> names;
  if (diagnostics->axis_names != nullptr) names = diagnostics->axis_names(call.desc());
  names.insert(names.begin(), rank, {});
  return {names.end() - static_cast<ptrdiff_t>(rank), names.end()};
}

}  // namespace

void Deadline::check() const {
  if (interrupt_requested()) throw Interrupted();
  if (stopwatch_.elapsed() > seconds_) throw OutOfTime();
}

bool ComparedOutput::suits(double value, size_t position) const {
  const Judged& there = right[position];
  if (std::isnan(there.expected)) return std::isnan(value);
  return value == there.expected || std::abs(value - there.expected) <= there.allowed;
}

uint64_t ComparedOutput::bits_at(size_t position) const {
  return load_bits(dtype, bits.data + static_cast<int64_t>(position) * size_of(dtype));
}

double ComparedOutput::step_at(double value) const {
  return is_float(dtype) ? format_of(dtype).ulp(std::abs(value)) : 1;
}

bool is_each_element_right(const Comparison& comparison) {
  return std::ranges::all_of(comparison, [](const ComparedOutput& output) { return output.wrong.empty(); });
}

bool has_telling_errors(const Comparison& comparison) {
  return std::ranges::any_of(comparison, [](const ComparedOutput& output) {
    return std::ranges::any_of(output.wrong, [&](uint32_t at) { return is_telling(output.got[at]); });
  });
}

std::vector<TensorView> bits_of(const Comparison& comparison) {
  std::vector<TensorView> bits;
  for (const ComparedOutput& output : comparison) bits.push_back(output.bits);
  return bits;
}

void judge_by(const Graph& graph, std::span<const Operand> inputs, const OperatorPrecision& precision,
              const Problem& problem, const Comparison& comparison, const JudgedReceiver& receive) {
  JudgingSink sink(problem, comparison, receive);
  evaluate_graph(graph, problem.inference, inputs, precision, sink, bits_of(comparison));
}

Comparison compare_outputs(const Failure& failure, const Deadline& deadline) {
  const Problem& problem = failure.problem;
  const Graph& graph = problem.graph;
  const bool is_moved =
      std::ranges::all_of(graph.nodes, [&](const Node& node) { return only_moves(node, problem.inference); });
  Comparison comparison;
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    const TensorView bits = contiguous(failure.outputs[i]);
    comparison.push_back({.name = graph.value_names[graph.outputs[i]],
                          .dtype = bits.desc.dtype,
                          .shape = bits.desc.shape,
                          .axis_names = axis_names_of(problem, maker_of(graph, i), bits.desc.shape),
                          .bits = bits,
                          .got = TensorReader(bits).all_values(),
                          .right = std::vector<Judged>(static_cast<size_t>(bits.desc.count())),
                          .is_moved = is_moved});
  }
  judge_by(graph, problem.operands(), problem.precision(), problem, comparison,
           [&](size_t output, size_t first, std::span<const Judged> block) {
             deadline.check();
             std::ranges::copy(block, &comparison[output].right[first]);
           });
  for (ComparedOutput& output : comparison) {
    for (uint32_t position = 0; position < output.right.size(); ++position) {
      if (!output.right[position].passes) output.wrong.push_back(position);
    }
  }
  return comparison;
}

}  // namespace conform
