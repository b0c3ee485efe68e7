// Random matrix products.
#include <algorithm>

#include "references/operators/random_problem.h"

namespace conform {
namespace {

RandomProblem draw_matmul(Sampler& rng) {
  const DType dtype = rng.float_dtype();
  const std::string rule = rng.word({"none", "numpy", "numpy", "group"});
  const int64_t batch_rank = rng.pick({0, 0, 0, 1, 1, 2, 2, 3});
  Shape a = rng.shape(batch_rank, 12);
  // A limit this small leaves most extents at 1, where the rules agree.
  for (int64_t& extent : a) extent = extent == 1 && rng.chance(50) ? rng.between(2, 3) : extent;
  Shape b = a;
  if (rule != "none") {
    if (rng.chance(30)) a = rng.broadcastable_to(a);
    if (rng.chance(50)) b = rng.broadcastable_to(b);
  }
  if (rule == "group" && !a.empty() && !b.empty()) a.back() = b.back() * rng.between(1, 4);

  // Past the height of a grid.
  const bool is_long = rng.chance(1);
  if (is_long) a = b = {rng.between(65535, 65540)};

  const int64_t matrices = std::max({element_count(a), element_count(b), int64_t{1}});
  const Shape m_n_k =
      matrices <= 2 ? rng.product_extents() : rng.shape(3, is_long ? 4 : 16 * rng.element_limit() / matrices);
  const bool transpose_b = rng.chance(30);
  const bool has_batch = !a.empty() || !b.empty();
  a.insert(a.end(), {m_n_k[0], m_n_k[2]});
  b.insert(b.end(), {m_n_k[transpose_b ? 1 : 2], m_n_k[transpose_b ? 2 : 1]});
  if (rule != "none" || !has_batch) {
    if (rng.chance(6)) a = {m_n_k[2]};
    if (rng.chance(6)) b = {m_n_k[2]};
  }
  return {{{"a", dtype, a, rng.arithmetic_fill()}, {"b", dtype, b, rng.arithmetic_fill()}},
          {{{"broadcast", rule}, {"transpose_b", transpose_b}}}};
}

}  // namespace

std::vector<ProblemSource> matmul_problems() { return {{"matmul", draw_matmul, 4}}; }

}  // namespace conform
