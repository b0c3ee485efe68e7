#include "device_impls/kernels/engine/operator.h"

#include <optional>

#include "device_impls/kernels/engine/layouts.h"
#include "device_impls/kernels/ops/weight_norm/kernels.h"

namespace conform::kernels {
namespace {

// None for `dim: all`.
std::optional<size_t> kept_axis(const Problem& problem) {
  if (!problem.is_word("dim")) return resolve_axis(problem.integer("dim"), problem.input("v").rank());
  if (problem.word("dim") != "all") invalid("dim must be an axis, or all");
  return std::nullopt;
}

// v's rank, with 1 everywhere but on the kept axis.
Shape norm_shape(const Tensor& v, std::optional<size_t> axis) {
  Shape shape(v.rank(), 1);
  if (axis) shape[*axis] = v.shape[*axis];
  return shape;
}

bool is_per_slice(const Problem& problem) { return problem.word("g_rule") == "per_slice"; }

OutputTypes infer_weight_norm(const Problem& problem) {
  const DType dtype = problem.float_dtype({"v", "g"});
  const Tensor& v = problem.input("v");
  const Tensor& g = problem.input("g");
  const std::optional<size_t> axis = kept_axis(problem);
  if (!is_per_slice(problem)) return {{dtype, broadcast_shapes(v.shape, g.shape)}};
  const bool fits =
      axis ? g.shape == norm_shape(v, axis) || g.shape == Shape{v.shape[*axis]} : element_count(g.shape) == 1;
  if (!fits)
    invalid("g of shape " + to_string(g.shape) + " does not have one gain per norm of v " +
            to_string(v.shape));
  return {{dtype, v.shape}};
}

// A per-slice g, in the shape of the norms.
Tensor per_slice_view(Tensor g, const Shape& shape, std::optional<size_t> axis) {
  if (axis) return g.shape == shape ? g : unflattened(g, 0, shape);
  g.shape.clear();
  g.strides.clear();
  return g;
}

void run_weight_norm(const Problem& problem, const Outputs& outputs, Stream& stream) {
  const Tensor& v = problem.input("v");
  const Tensor& out = outputs[0];
  const std::optional<size_t> axis = kept_axis(problem);
  const Shape shape = norm_shape(v, axis);
  const auto by_slice = [&](const Tensor& tensor) {
    return view_of(axis ? with_axis_moved(tensor, *axis, 0) : tensor);
  };
  const Slices slices{.v = by_slice(v),
                      .slices = element_count(shape),
                      .length = element_count(v.shape) / element_count(shape),
                      .inner = element_count(axis ? axes_after(v.shape, *axis) : v.shape)};
  if (is_per_slice(problem) && can_hold(slices)) {
    launch_held_slices(stream, {slices, by_slice(out), view_of(problem.input("g"))});
    return;
  }
  auto* norms = stream.scratch<InverseNorm>(slices.slices);
  launch_norms(stream, {slices, norms});

  const Tensor g =
      is_per_slice(problem) ? per_slice_view(problem.input("g"), shape, axis) : problem.input("g");
  const Shape norm_strides = broadcast(placed_at({.shape = shape}, norms), out.shape).strides;
  launch_normalize(stream, {.out = view_of(out),
                            .v = view_of(broadcast(v, out.shape)),
                            .g = view_of(broadcast(g, out.shape)),
                            .norms = norms,
                            .norm_map = index_map(out.shape, norm_strides),
                            .elements = element_count(out.shape)});
}

}  // namespace

Family weight_norm_family() { return {{"weight_norm", infer_weight_norm, run_weight_norm}}; }

}  // namespace conform::kernels
