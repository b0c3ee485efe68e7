// Random weight_norm problems.
#include "references/operators/random_problem.h"

namespace conform {
namespace {

FillSpec direction_fill(Sampler& rng, DType dtype) {
  if (rng.convention(5)) return {"choice", {0, 0, 0, 1}};
  if (rng.convention(5) && dtype != DType::f16)
    return rng.fill({{"normal", {0, 1e25}}, {"normal", {0, 1e-25}}});
  // The squares overflow f16, or vanish in it.
  if (rng.chance(14)) return rng.fill({{"uniform", {300, 30000}}, {"uniform", {1e-6, 1e-5}}});
  return rng.arithmetic_fill();
}

RandomProblem draw_weight_norm(Sampler& rng) {
  const DType dtype = rng.float_dtype();
  const Shape v = rng.shape_of_rank(rng.chance(2) ? 0 : 1, 6);
  RandomProblem drawn;
  Shape g(v.size(), 1);
  if (v.empty() || rng.chance(15)) {
    drawn.attrs.values["dim"] = "all";
    if (rng.chance(50)) g.clear();
  } else {
    const size_t axis = rng.index(v.size());
    drawn.attrs.values["dim"] = rng.spelled_axis(axis, v.size());
    g[axis] = v[axis];
    if (rng.chance(30)) g = {v[axis]};
  }
  if (rng.chance(20)) {
    drawn.attrs.values["g_rule"] = "broadcast";
    g = rng.broadcastable_to(v);
    if (rng.chance(15) && g.size() == v.size()) g.insert(g.begin(), 2);
  }
  drawn.inputs = {{"v", dtype, v, direction_fill(rng, dtype)}, {"g", dtype, g, rng.arithmetic_fill()}};
  return drawn;
}

// A library may broadcast a g that it cannot use per slice, so this g has a wrong number of gains and cannot
// broadcast.
void make_weight_norm_invalid(Sampler& rng, RandomProblem& drawn) {
  const Shape& v = drawn.inputs[0].shape;
  const int64_t rank = std::ssize(v);
  if (v.empty() || rng.chance(25)) {
    drawn.attrs.values["dim"] = rng.pick({rank + 1, rank, -rank - 2});
    return;
  }
  const size_t axis = rng.chance(50) ? 0 : v.size() - 1;
  if (v[axis] < 2) return;
  drawn.attrs.values["dim"] = rng.spelled_axis(axis, v.size());
  Shape& g = drawn.inputs[1].shape;
  g.assign(v.size(), 1);
  g[axis] = v[axis] + rng.pick({v[axis] > 2 ? -1 : 2, 1});
}

}  // namespace

std::vector<ProblemSource> weight_norm_problems() {
  return {
      {.op = "weight_norm", .draw = draw_weight_norm, .weight = 3, .make_invalid = make_weight_norm_invalid}};
}

}  // namespace conform
