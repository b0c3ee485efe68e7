// weight_norm of exact operands. Unlike the formula's, its sum of squares may leave the accumulator's range.
#include <algorithm>
#include <cmath>

#include "references/formula/operator.h"
#include "references/operators/weight_norm/problem.h"
#include "references/operators/weight_norm/scale_elements.h"
#include "references/operators/weight_norm/slice_sums.h"
#include "references/primitives/simd/vector_math.h"
#include "references/primitives/streaming.h"
#include "references/primitives/sum_error.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

struct Norms {
  std::vector<double> reciprocal;
  std::vector<double> relative_bound;  // Of each w in the slice.
  std::vector<double> repeats;
};

Norms norms_of(const TensorView& v, const WeightNormProblem& problem, Precision precision) {
  const auto [outer, extent, inner] = problem.slices;
  const SliceSums sums = slice_sums(v, problem.slices);
  const TensorReader reader(v);
  precision.accumulator = kF64;
  const SumError sum_error(precision, outer * inner, true);
  Norms norms{sums.squares, sums.squares, sums.squares};
  parallel_chunks(
      extent, 256, [&, extent = extent, inner = inner, length = outer * inner](int64_t first, int64_t count) {
        Shape places;
        for (int64_t slice = first; slice < first + count; ++slice) {
          const auto at = static_cast<size_t>(slice);
          const double total = sums.squares[at];
          // No partial sum of squares exceeds the whole, so their order does not matter.
          const Pattern pattern = sampled_pattern(
              length, total, precision.u, [&](std::span<const int64_t> positions, double* terms) {
                places.clear();
                for (const int64_t i : positions)
                  places.push_back((i < inner ? i : i / inner * extent * inner + i % inner) + slice * inner);
                reader.values_at(places, terms);
                for (double& term : std::span(terms, places.size())) term *= term;
              });
          const double of_sum = std::isfinite(total)
                                    ? sum_error.with(pattern)({total, total, sums.fourths[at]}) / (2 * total)
                                    : 0;
          norms.reciprocal[at] = 1 / std::sqrt(total);
          norms.relative_bound[at] =
              of_sum + 6 * precision.u + 3 * precision.h + 2 * precision.tau * norms.reciprocal[at];
          norms.repeats[at] = pattern.repeats;
        }
      });
  return norms;
}

// Each slice rounds in its own way if neither its elements nor the norms repeat.
bool has_independent_slices(const Norms& norms) {
  std::vector<double> sorted = norms.reciprocal;
  std::erase_if(sorted, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(sorted);
  const auto distinct = static_cast<size_t>(std::unique(sorted.begin(), sorted.end()) - sorted.begin());
  return 4 * distinct >= 3 * norms.repeats.size() &&
         50 * sum_of(norms.repeats) <= static_cast<double>(norms.repeats.size());
}

}  // namespace

WeightNormProblem weight_norm_problem(const Shape& v, const Shape& g, const Attributes& attrs) {
  WeightNormProblem problem{.slices = {1, 1, element_count(v)}, .norm_shape = Shape(v.size(), 1)};
  if (const std::optional<int64_t> dim = attrs.find<int64_t>("dim")) {
    const size_t axis = resolve_axis(*dim, v.size());
    problem.slices = split_at(v, axis);
    problem.norm_shape[axis] = v[axis];
  }
  problem.g_shape = attrs.get<std::string>("g_rule") == "broadcast" ? g : problem.norm_shape;
  problem.output_shape = broadcast_shapes(v, problem.g_shape).value_or(v);
  return problem;
}

void evaluate_weight_norm(const Evaluation& evaluation) {
  const TensorView& v = evaluation.inputs[0]->view;
  const TensorView& g = evaluation.inputs[1]->view;
  const WeightNormProblem problem = weight_norm_problem(v.desc.shape, g.desc.shape, evaluation.attrs);
  Norms norms = norms_of(v, problem, evaluation.precision());
  if (problem.output_shape == v.desc.shape && has_independent_slices(norms))
    evaluation.sink.allow(0, {.groups = problem.slices.extent, .group_length = problem.slices.inner});
  stream_elementwise(
      {v, reshaped(g, problem.g_shape), tensor_of(problem.norm_shape, std::move(norms.reciprocal)),
       tensor_of(problem.norm_shape, std::move(norms.relative_bound))},
      problem.output_shape, evaluation.sink,
      [tau = evaluation.precision().tau](const ElementBlock& block) { scale_elements(block, tau); });
}

}  // namespace conform
