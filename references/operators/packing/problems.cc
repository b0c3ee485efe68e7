// Random changes of layout.
#include "references/operators/random_problem.h"
#include "references/tensor/layout.h"

namespace conform {
namespace {

RandomProblem draw_packing(Sampler& rng) {
  const bool is_matrix = rng.chance(65);
  const std::string layout = is_matrix
                                 ? rng.word({"row", "col", "col32", "col4_4r2_8c", "col32_2r_4r4", "vnni4"})
                                 : rng.word({"row", "channels_last", "chw32", "chw4"});
  // Padding can make a buffer 32 times its tensor.
  const Shape x = rng.shape(is_matrix ? 2 : 4, rng.element_limit() / 2);
  return {{{"x", rng.any_dtype(), x, rng.moved_fill()}}, {{{"layout", layout}}}};
}

RandomProblem draw_unpack(Sampler& rng) {
  RandomProblem drawn = draw_packing(rng);
  RandomTensor& x = drawn.inputs[0];
  const Layout layout = parse_layout(drawn.attrs.get<std::string>("layout")).value_or(Layout::row);
  drawn.attrs.values["shape"] = x.shape;
  x.shape = {storage_count(make_desc(x.dtype, x.shape, layout))};
  return drawn;
}

}  // namespace

std::vector<ProblemSource> packing_problems() {
  return {{"pack", draw_packing},
          {"unpack", draw_unpack},
          {.op = "reorder", .draw = draw_packing, .tiled_percent = 40}};
}

}  // namespace conform
