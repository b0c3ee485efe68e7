// Random elementwise problems.
#include <cmath>

#include "references/operators/random_problem.h"

namespace conform {
namespace {

Shape operand_shape(Sampler& rng, const Shape& result) {
  return rng.chance(60) ? result : rng.broadcastable_to(result);
}

FillSpec operand_fill(Sampler& rng) {
  return rng.chance(10) ? FillSpec("choice", {0, -0.0, 1, -3, INFINITY, -INFINITY, NAN})
                        : rng.arithmetic_fill();
}

RandomProblem draw_arithmetic(Sampler& rng) {
  const DType dtype = rng.float_dtype();
  const Shape result = rng.shape_of_rank(0, 8);
  return {{{"a", dtype, operand_shape(rng, result), operand_fill(rng)},
           {"b", dtype, operand_shape(rng, result), operand_fill(rng)}}};
}

RandomProblem draw_where(Sampler& rng) {
  const DType dtype = rng.any_dtype();
  const Shape result = rng.shape_of_rank(0, 8);
  return {{{"condition", DType::boolean, operand_shape(rng, result), "uniform"},
           {"a", dtype, operand_shape(rng, result), rng.moved_fill()},
           {"b", dtype, operand_shape(rng, result), "bits"}}};
}

}  // namespace

std::vector<ProblemSource> elementwise_problems() {
  return {
      {"add", draw_arithmetic}, {"mul", draw_arithmetic}, {"div", draw_arithmetic}, {"where", draw_where}};
}

}  // namespace conform
