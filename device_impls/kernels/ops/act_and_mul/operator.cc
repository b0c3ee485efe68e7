#include "device_impls/kernels/engine/operator.h"

#include "device_impls/kernels/ops/act_and_mul/kernels.h"

namespace conform::kernels {
namespace {

// The words are in the order of Activation.
Activation activation_of(const Problem& problem) {
  return static_cast<Activation>(problem.choice(
      "kind", {"relu", "silu", "gelu", "gelu_tanh", "gelu_quick", "tanh", "sigmoid", "softplus"}));
}

OutputTypes infer_act_and_mul(const Problem& problem) {
  const DType dtype = problem.float_dtype({"x"});
  activation_of(problem);
  Shape shape = problem.input("x").shape;
  if (shape.empty() || shape.back() % 2 != 0)
    invalid("x of shape " + to_string(shape) + " has no two halves");
  shape.back() /= 2;
  return {{dtype, shape}};
}

void run_act_and_mul(const Problem& problem, const Outputs& outputs, Stream& stream) {
  const Tensor& out = outputs[0];
  launch_act_and_mul(stream, {.out = rows_of(out),
                              .x = rows_of(problem.input("x")),
                              .rows = element_count(out.shape) / out.shape.back(),
                              .length = out.shape.back(),
                              .kind = activation_of(problem)});
}

}  // namespace

Family act_and_mul_family() { return {{"act_and_mul", infer_act_and_mul, run_act_and_mul}}; }

}  // namespace conform::kernels
