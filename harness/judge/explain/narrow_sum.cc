#include "harness/judge/explain/narrow_sum.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "harness/judge/explain/patterns.h"
#include "harness/judge/explain/stalled_sum.h"
#include "harness/judge/explain/sums.h"
#include "references/formula/mutator.h"
#include "references/formula/node_call.h"

namespace conform {
namespace {

using Sign = NarrowSum::Sign;

// An accumulator whose bound is still proportional to its roundoff, which a 16-bit one's is not.
constexpr FloatFormat kProbe{"probe", 17, -126, 127};
constexpr FloatFormat kRangeOfF16{"probe", kF32.digits, kF32.min_exponent, kF16.max_exponent};
// Of error/bound, with the probe's bound scaled to 16 bits. A serial sum, the worst order, gives about 0.05.
constexpr double kMostRmsShare = 0.1;
constexpr double kMostOverMedian = 30;
constexpr size_t kFewestRoundedValues = 16;

class BoundsSink : public OutputSink {
 public:
  BoundsSink(const Comparison& comparison, const Deadline& deadline) : deadline_(deadline) {
    for (const ComparedOutput& output : comparison) by_output.emplace_back(output.got.size());
  }

  void bits(size_t /*output*/, int64_t /*first*/, int64_t /*count*/, const std::byte* /*elements*/) override {
  }
  void values(size_t output, int64_t first, std::span<const double> /*values*/,
              std::span<const double> bounds) override {
    deadline_.check();
    std::ranges::copy(bounds, by_output[output].begin() + first);
  }

  std::vector<std::vector<double>> by_output;

 private:
  const Deadline& deadline_;
};

// The part of each element's bound that an accumulator in `format` adds, if it rounds to nearest and no term
// is lost.
std::vector<std::vector<double>> rounding_bounds(const Problem& problem, const Comparison& comparison,
                                                 const FloatFormat& format, const Deadline& deadline) {
  const auto bounds_with = [&](const FloatFormat& accumulator) {
    const auto precision = [&](const Operator& /*op*/, DType /*dtype*/) {
      return Precision(kF32, accumulator, kF32);
    };
    BoundsSink sink(comparison, deadline);
    evaluate_graph(problem.graph, problem.inference, problem.operands(), precision, sink,
                   bits_of(comparison));
    return std::move(sink.by_output);
  };
  std::vector<std::vector<double>> added = bounds_with(kProbe);
  const std::vector<std::vector<double>> usual = bounds_with(kF32);
  for (size_t output = 0; output < added.size(); ++output) {
    for (size_t i = 0; i < added[output].size(); ++i)
      added[output][i] = std::ldexp(added[output][i] - usual[output][i], kProbe.digits - format.digits);
  }
  return added;
}

bool is_within_bound_for(const FloatFormat& accumulator, const Problem& problem, const Comparison& comparison,
                         const Deadline& deadline) {
  const auto precision = [&](const Operator& op, DType dtype) {
    Tolerance tolerance = problem.tolerances.at(op.name, dtype);
    tolerance.accumulator = &accumulator;
    return tolerance.precision(dtype);
  };
  const auto receive = [&](size_t /*output*/, size_t /*first*/, std::span<const Judged> block) {
    if (!std::ranges::all_of(block, &Judged::passes)) throw Misfit();
    deadline.check();
  };
  try {
    return is_possible(
        [&] { judge_by(problem.graph, problem.operands(), precision, problem, comparison, receive); });
  } catch (const Misfit&) {
    return false;
  }
}

// A narrow sum misrounds many elements, all by about the same share of `bounds`.
std::optional<Sign> sign_of_rounding(const ComparedOutput& output, std::span<const double> bounds) {
  const double least_normal = std::ldexp(1.0, format_of(output.dtype).min_exponent);
  std::vector<double> shares;
  std::set<double> values;
  size_t misrounded = 0;
  double excess_squares = 0;  // These two are of what correct rounding does not explain.
  double largest_excess = 0;
  double error_squares = 0;
  double squares = 0;
  for (size_t i = 0; i < output.got.size(); ++i) {
    const double expected = output.right[i].expected;
    const double error = std::abs(output.got[i] - expected);
    if (!std::isfinite(error) || !std::isfinite(bounds[i]) || bounds[i] <= 0) {
      if (!output.right[i].passes) return std::nullopt;
      continue;
    }
    error_squares += error * error;
    squares += expected * expected;
    if (error > 0) shares.push_back(error / bounds[i]);
    const double excess = (error - output.step_at(expected) / 2) / bounds[i];
    if (excess <= 0) continue;
    ++misrounded;
    excess_squares += excess * excess;
    largest_excess = std::max(largest_excess, excess);
    // Subnormals add exactly.
    if (values.size() < kFewestRoundedValues && std::abs(expected) >= least_normal)
      values.insert(output.got[i]);
  }
  if (misrounded == 0) return std::nullopt;
  const auto median = shares.begin() + std::ssize(shares) / 2;
  std::ranges::nth_element(shares, median);
  const double rms_share = std::sqrt(excess_squares / static_cast<double>(shares.size()));
  // Partial sums that are rounded only once or twice misround few elements, but those lie anywhere.
  const bool is_spread =
      misrounded * 4 >= shares.size() ||
      (misrounded * 16 >= shares.size() && !output.wrong.empty() && !region_of(output, output.wrong));
  if (!is_spread || error_squares * 64 > squares || rms_share > kMostRmsShare ||
      largest_excess > kMostOverMedian * *median)
    return std::nullopt;
  // One factor for all is no rounding. One for each row may be, if each row is divided by its sum.
  const std::optional<Pattern> pattern = output.wrong.empty() ? small_errors(output) : affine_error(output);
  const std::string name = pattern ? pattern->name : "small";
  if (name == "small") return values.size() < kFewestRoundedValues ? Sign::possible : Sign::rounding;
  return name == "factors" ? std::optional(Sign::possible) : std::nullopt;
}

// For a kernel with no 16-bit input, the wrong values must show the format.
const FloatFormat* format_of_values(const Comparison& comparison) {
  for (const FloatFormat* format : {&kBf16, &kF16}) {
    const auto has_only_its_values = [&](const ComparedOutput& output) {
      const auto is_its_value = [&](uint32_t at) { return format->round(output.got[at]) == output.got[at]; };
      return output.wrong.empty() ||
             (size_of(output.dtype) > 2 && std::ranges::all_of(output.wrong, is_its_value));
    };
    if (!is_each_element_right(comparison) && std::ranges::all_of(comparison, has_only_its_values))
      return format;
  }
  return nullptr;
}

const FloatFormat* format_of_inputs(const Problem& problem) {
  for (const StagedTensor& input : problem.inputs) {
    if (const DType dtype = input.desc().dtype; dtype == DType::f16 || dtype == DType::bf16)
      return &format_of(dtype);
  }
  return nullptr;
}

// By output. In a larger graph, an output is taken to depend on every sum.
std::vector<Sums> sums_behind_outputs(const Problem& problem) {
  const Graph& graph = problem.graph;
  std::vector<Sums> found(graph.outputs.size());
  for (const Node& node : graph.nodes) {
    const NodeCall call(node, problem.inference, problem.inputs.size());
    const std::vector<Sums> own = sums_of(*node.op, call.desc());
    for (size_t k = 0; k < own.size(); ++k) {
      for (size_t i = 0; i < found.size() && !own[k].expressions.empty(); ++i) {
        if (graph.nodes.size() > 1) found[i] = {own[k].expressions};
        if (graph.nodes.size() == 1 && graph.outputs[i] == node.outputs[k]) found[i] = own[k];
      }
    }
  }
  return found;
}

Hypothesis hypothesis_about(const Graph& graph, Mistake mistake) {
  if (graph.nodes.size() > 1) return {"graph", "A node of the graph", std::move(mistake)};
  return {graph.nodes.front().op->name, graph.nodes.front().op->name, std::move(mistake)};
}

Hypothesis describe_narrow_sum(const Problem& problem, const ComparedOutput& output, const Sums& sums,
                               Sign sign, const FloatFormat& format) {
  const Operator& op = *problem.graph.nodes.front().op;
  Mistake mistake{"narrow_sum", fmt::format("keeps a sum in {}", format.name)};
  std::string& what = mistake.what;
  if (sums.is_single && (!op.is_stock || problem.graph.outputs.size() > 1)) {
    const Expression& sum = *sums.expressions.front();
    what = fmt::format("accumulates `{}` in {}{}", sum.source, format.name, formula::line_of(op, sum));
    mistake.source = op.source_of(sum.place.line).text;
  }
  if (sign == Sign::stall) {
    const uint32_t worst = std::ranges::min(
        output.wrong, {}, [&](uint32_t at) { return std::abs(output.got[at] / output.right[at].expected); });
    what += fmt::format(", where it stops growing: it returns {:.4g} for {:.4g}", output.got[worst],
                        output.right[worst].expected);
  } else {
    what += fmt::format(", at least in part: the errors have that size, and `accumulator: {}` allows them",
                        format.name);
  }
  return hypothesis_about(problem.graph, std::move(mistake));
}

}  // namespace

std::optional<NarrowSum> find_narrow_sum(const Problem& problem, const Comparison& comparison,
                                         const Deadline& deadline) {
  const FloatFormat* of_inputs = format_of_inputs(problem);
  const FloatFormat* format = of_inputs != nullptr ? of_inputs : format_of_values(comparison);
  // If a test on the whole tensor failed, it is not known of which output.
  const bool is_of_whole = is_each_element_right(comparison);
  if (format == nullptr || (is_of_whole && comparison.size() > 1)) return std::nullopt;
  const std::vector<Sums> sums = sums_behind_outputs(problem);
  std::vector<size_t> wrong;
  for (size_t i = 0; i < comparison.size(); ++i) {
    if (!is_of_whole && comparison[i].wrong.empty()) continue;
    if (sums[i].expressions.empty() || !is_float(comparison[i].dtype)) return std::nullopt;
    wrong.push_back(i);
  }
  if (!is_within_bound_for(*format, problem, comparison, deadline)) return std::nullopt;

  std::optional<NarrowSum> best;
  const auto offer = [&](size_t i, Sign sign) {
    if (!best || sign > best->sign)
      best = {sign, describe_narrow_sum(problem, comparison[i], sums[i], sign, *format)};
  };
  for (const size_t i : wrong) {
    if (of_inputs != nullptr && has_stalled(problem, comparison[i], *format)) offer(i, Sign::stall);
  }
  if (best) return best;
  const std::vector<std::vector<double>> bounds = rounding_bounds(problem, comparison, *format, deadline);
  for (const size_t i : wrong) {
    const std::optional<Sign> sign = sign_of_rounding(comparison[i], bounds[i]);
    if (sign && sums[i].is_single) {
      offer(i, *sign);
    } else if (sign && small_errors(comparison[i])) {
      // The bound for several sums is loose enough to fit errors that are no rounding.
      offer(i, Sign::possible);
    }
  }
  return best;
}

std::optional<Hypothesis> find_overflow(const Problem& problem, const Comparison& comparison,
                                        const Deadline& deadline) {
  if (format_of_inputs(problem) != &format_of(DType::f16) || is_each_element_right(comparison) ||
      has_telling_errors(comparison) || !is_within_bound_for(kRangeOfF16, problem, comparison, deadline))
    return std::nullopt;
  return hypothesis_about(
      problem.graph,
      {"narrow_step",
       "keeps an intermediate value in f16: each wrong element depends on one that overflows there"});
}

}  // namespace conform
