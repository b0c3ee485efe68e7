// Random softmax problems.
#include <algorithm>
#include <cmath>

#include "references/operators/random_problem.h"

namespace conform {
namespace {

FillSpec score_fill(Sampler& rng) {
  if (rng.convention(10)) return {"choice", {0, 1, -INFINITY}};
  // These overflow or vanish unless the largest is subtracted first.
  if (rng.chance(30)) return rng.fill({{"normal", {0, 30}}, {"normal", {200, 2}}, {"normal", {-200, 2}}});
  return rng.arithmetic_fill();
}

RandomProblem draw_softmax(Sampler& rng) {
  const Shape x = rng.shape_of_rank(rng.chance(5) ? 0 : 1, 6);
  const size_t rank = std::max<size_t>(x.size(), 1);
  return {{{"x", rng.float_dtype(), x, score_fill(rng)}},
          {{{"dim", rng.spelled_axis(rng.index(rank), rank)}}}};
}

}  // namespace

std::vector<ProblemSource> softmax_problems() { return {{"softmax", draw_softmax, 2}}; }

}  // namespace conform
