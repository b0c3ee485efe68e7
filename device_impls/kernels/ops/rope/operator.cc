#include "device_impls/kernels/engine/operator.h"

#include <string>

#include "device_impls/kernels/ops/rope/kernels.h"

namespace conform::kernels {
namespace {

bool is_interleaved(const Problem& problem) { return problem.choice("style", {"neox", "interleaved"}) == 1; }

OutputTypes infer_rope(const Problem& problem) {
  const DType dtype = problem.float_dtype({"x"});
  const Shape& shape = problem.shape_of("x", 3);
  const Shape& table = problem.shape_of("cos", 2);
  problem.expect_input("positions", {shape[0]}, {DType::kS32, DType::kS64});
  problem.expect_input("cos", table, {dtype, DType::kF32});
  problem.expect_input("sin", table, {dtype, DType::kF32});
  is_interleaved(problem);
  if (table[1] > shape[2] / 2) {
    invalid("the tables have " + std::to_string(table[1]) + " pairs, but the head dim is " +
            std::to_string(shape[2]));
  }
  return {{dtype, shape}};
}

void run_rope(const Problem& problem, const Outputs& outputs, Stream& stream) {
  const Tensor& x = problem.input("x");
  launch_rope(stream, {.out = rows_of(outputs[0]),
                       .x = rows_of(x),
                       .cos = rows_of(problem.input("cos")),
                       .sin = rows_of(problem.input("sin")),
                       .positions = view_of(problem.input("positions")),
                       .rows = x.shape[0] * x.shape[1],
                       .heads = make_divisor(x.shape[1]),
                       .head_size = x.shape[2],
                       .pairs = problem.input("cos").shape[1],
                       .interleaved = is_interleaved(problem)});
}

}  // namespace

Family rope_family() {
  return {{.name = "rope", .infer = infer_rope, .run = run_rope, .takes_any_dtype = true}};
}

}  // namespace conform::kernels
