// pack, unpack and reorder.
#include "device_impls/kernels/engine/operator.h"

#include <string>

#include "device_impls/kernels/common/moves.h"
#include "device_impls/kernels/engine/layouts.h"

namespace conform::kernels {
namespace {

// A tensor of x's dtype, in the layout that the attribute names.
TensorType laid_out(const Problem& problem, const Shape& shape) {
  const Layout layout = parse_layout(problem.word("layout"));
  check_layout_fits(layout, shape);
  return {problem.input("x").dtype, shape, layout};
}

OutputTypes infer_pack(const Problem& problem) {
  const Tensor& x = problem.input("x");
  return {{x.dtype, {physical_size(laid_out(problem, x.shape))}}};
}

void run_pack(const Problem& problem, const Outputs& outputs, Stream& stream) {
  const Tensor& x = problem.input("x");
  const Tensor& buffer = outputs[0];
  if (buffer.shape[0] > element_count(x.shape)) fill_with_zeros(stream, buffer);
  copy(stream, placed_at(laid_out(problem, x.shape), buffer.data), x);
}

OutputTypes infer_unpack(const Problem& problem) {
  const Tensor& x = problem.input("x");
  const Shape shape = problem.integers("shape");
  for (const int64_t extent : shape) {
    if (extent < 0) invalid("shape has a negative size");
  }
  const Shape packed{physical_size(laid_out(problem, shape))};
  if (x.shape != packed) invalid("x must have shape " + to_string(packed) + ", not " + to_string(x.shape));
  return {{x.dtype, shape}};
}

void run_unpack(const Problem& problem, const Outputs& outputs, Stream& stream) {
  const Tensor& x = problem.input("x");
  Tensor buffer = x;
  if (x.strides[0] != 1) {
    buffer = stream.scratch_tensor({x.dtype, x.shape});
    copy(stream, buffer, x);
  }
  copy(stream, outputs[0], placed_at(laid_out(problem, outputs[0].shape), buffer.data));
}

OutputTypes infer_reorder(const Problem& problem) { return {laid_out(problem, problem.input("x").shape)}; }

void run_reorder(const Problem& problem, const Outputs& outputs, Stream& stream) {
  copy(stream, outputs[0], problem.input("x"));
}

}  // namespace

Family packing_family() {
  return {{"pack", infer_pack, run_pack},
          {"unpack", infer_unpack, run_unpack},
          {"reorder", infer_reorder, run_reorder}};
}

}  // namespace conform::kernels
