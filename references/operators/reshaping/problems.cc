// Random rearrangements.
#include <algorithm>

#include "references/operators/random_problem.h"

namespace conform {
namespace {

RandomProblem moving(Sampler& rng, const Shape& x, Attributes attrs) {
  return {{{"x", rng.any_dtype(), x, rng.moved_fill()}}, std::move(attrs)};
}

// Multiplies some neighbours together.
Shape merged(Sampler& rng, const Shape& factors) {
  Shape shape;
  for (const int64_t factor : factors) {
    if (shape.empty() || rng.chance(60)) shape.push_back(1);
    shape.back() *= factor;
  }
  return shape;
}

RandomProblem draw_reshape(Sampler& rng) {
  Shape factors = rng.shape_of_rank(0, 6);
  const Shape x = merged(rng, factors);
  if (rng.chance(30)) rng.shuffle(factors);
  Shape shape = merged(rng, factors);
  if (rng.chance(15)) shape.push_back(1);
  if (!shape.empty() && element_count(shape) > 0 && rng.chance(30)) shape[rng.index(shape.size())] = -1;
  return moving(rng, x, {{{"shape", shape}}});
}

RandomProblem draw_permute(Sampler& rng) {
  const Shape x = rng.shape_of_rank(rng.chance(10) ? 0 : 2, 8);
  Shape dims;
  for (size_t axis = 0; axis < x.size(); ++axis) dims.push_back(rng.spelled_axis(axis, x.size()));
  rng.shuffle(dims);
  return moving(rng, x, {{{"dims", dims}}});
}

RandomProblem draw_expand(Sampler& rng) {
  Shape shape = rng.shape_of_rank(0, 6);
  const Shape x = rng.broadcastable_to(shape);
  for (size_t axis = 0; axis < x.size(); ++axis) {
    int64_t& extent = shape[shape.size() - x.size() + axis];
    if (extent == x[axis] && rng.chance(25)) extent = -1;
  }
  return moving(rng, x, {{{"shape", shape}}});
}

RandomProblem draw_repeat_interleave(Sampler& rng) {
  const int64_t repeats = rng.extent(40);
  const int64_t rank = rng.between(1, 5);
  const Shape x = rng.shape(rank, rng.element_limit() / std::max<int64_t>(repeats, 1));
  const int64_t dim = rng.spelled_axis(rng.index(x.size()), x.size());
  return moving(rng, x, {{{"repeats", repeats}, {"dim", dim}}});
}

}  // namespace

std::vector<ProblemSource> reshaping_problems() {
  return {{"reshape", draw_reshape},
          {"permute", draw_permute},
          {"expand", draw_expand},
          {"repeat_interleave", draw_repeat_interleave}};
}

}  // namespace conform
