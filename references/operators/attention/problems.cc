// Random attention problems. Unless conventions are wanted, every row attends to its first key.
#include <algorithm>
#include <cmath>

#include "references/operators/random_problem.h"

namespace conform {
namespace {

RandomTensor draw_mask(Sampler& rng, DType dtype, const Shape& scores, bool keeps_first_key) {
  RandomTensor mask{"mask", dtype, rng.broadcastable_to(scores), "normal"};
  if (rng.chance(30)) return mask;
  const bool selects = rng.chance(60);
  if (selects) mask.dtype = DType::boolean;
  mask.fill = selects ? "uniform" : FillSpec("choice", {0, 0.5, -INFINITY});
  mask.starts_with_one = keeps_first_key;
  return mask;
}

RandomProblem draw_attention(Sampler& rng) {
  const DType dtype = rng.float_dtype();
  const bool keeps_first_key = !rng.convention(30);
  const int64_t batch = rng.extent(3);
  const int64_t groups = rng.pick({1, 1, 2, 2, 3, 4});
  const int64_t heads = groups * rng.pick({1, 1, 1, 2, 2, 3, 4, 4, 7, 8});
  const int64_t depth =
      rng.chance(50) ? rng.pick({8, 16, 32, 64, 80, 128, 256}) : std::max<int64_t>(rng.extent(260), 1);
  const int64_t value_depth = rng.chance(70) ? depth : rng.extent(260);
  const int64_t per_score = std::max<int64_t>(batch, 1) * heads * std::max<int64_t>({depth, value_depth, 16});
  const Shape lengths = rng.shape(2, 64 * rng.element_limit() / per_score + 16);
  int64_t queries = lengths[0];
  int64_t keys = rng.chance(10) && queries < 100 ? queries : lengths[1];
  const std::string causal = rng.word({"none", "none", "top_left", "bottom_right"});
  if (keeps_first_key) keys = std::max<int64_t>(keys, 1);
  if (keeps_first_key && causal == "bottom_right" && queries > keys) std::swap(queries, keys);

  RandomProblem drawn{{{"q",
                        dtype,
                        {batch, heads, queries, depth},
                        rng.fill({"normal", "normal", "exact", {"normal", {0, 4}}})},
                       {"k", dtype, {batch, groups, keys, depth}, rng.fill({"normal", "uniform"})},
                       {"v", dtype, {batch, groups, keys, value_depth}, rng.arithmetic_fill()}},
                      {{{"causal", causal}}}};
  // Scores that overflow or vanish unless the largest of the row is subtracted first.
  if (rng.chance(10)) {
    drawn.inputs[0].fill = rng.fill({{"normal", {40, 1}}, {"normal", {-40, 1}}});
    drawn.inputs[1].fill = {"normal", {2, 0.05}};
  }
  if (rng.chance(45))
    drawn.inputs.push_back(draw_mask(rng, dtype, {batch, heads, queries, keys}, keeps_first_key));
  if (rng.chance(30)) drawn.attrs.values["scale"] = rng.pick({0.01, 0.125, 0.3, 1.0});
  if (rng.convention(8)) drawn.attrs.values["scale"] = rng.pick({0.0, -0.2});
  return drawn;
}

}  // namespace

std::vector<ProblemSource> attention_problems() { return {{"attention", draw_attention, 4}}; }

}  // namespace conform
