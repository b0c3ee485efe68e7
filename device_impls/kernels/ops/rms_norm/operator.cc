// rms_norm and add_rms_norm.
#include "device_impls/kernels/engine/operator.h"

#include "device_impls/kernels/ops/rms_norm/kernels.h"

namespace conform::kernels {
namespace {

OutputTypes infer_rms_norm(const Problem& problem) {
  const DType dtype = problem.float_dtype({"x"});
  const Shape& shape = problem.input("x").shape;
  if (shape.empty()) invalid("x must have an axis");
  problem.expect_input("weight", {shape.back()}, {dtype, DType::kF32});
  return {{dtype, shape}};
}

OutputTypes infer_add_rms_norm(const Problem& problem) {
  const TensorType type = infer_rms_norm(problem)[0];
  problem.expect_input("residual", type.shape, {type.dtype});
  return {type, type};
}

void run_rms_norm(const Problem& problem, const Outputs& outputs, Stream& stream) {
  const Tensor& x = problem.input("x");
  const Tensor* residual = problem.optional_input("residual");
  const Tensor* weight = problem.optional_input("weight");
  launch_rms_norm(stream, {.out = rows_of(outputs[0]),
                           .total = residual != nullptr ? rows_of(outputs[1]) : Rows{},
                           .x = rows_of(x),
                           .residual = residual != nullptr ? rows_of(*residual) : Rows{},
                           .weight = weight != nullptr ? rows_of(*weight) : Rows{},
                           .rows = element_count(x.shape) / x.shape.back(),
                           .length = x.shape.back(),
                           .eps = problem.f32("eps"),
                           .weight_offset = problem.has("weight_offset") ? problem.f32("weight_offset") : 0});
}

}  // namespace

Family rms_norm_family() {
  return {{"rms_norm", infer_rms_norm, run_rms_norm}, {"add_rms_norm", infer_add_rms_norm, run_rms_norm}};
}

}  // namespace conform::kernels
