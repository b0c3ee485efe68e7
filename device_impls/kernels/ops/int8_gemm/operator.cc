#include "device_impls/kernels/engine/operator.h"

#include <algorithm>
#include <string>

#include "device_impls/kernels/engine/layouts.h"
#include "device_impls/kernels/ops/int8_gemm/kernels.h"

namespace conform::kernels {
namespace {

void check_operands(const Tensor& a, const Tensor& b) {
  for (const DType dtype : {a.dtype, b.dtype}) {
    if (dtype != DType::kS8 && dtype != DType::kU8) invalid("a and b must be s8 or u8");
  }
  if (a.rank() < 2 || b.rank() != 2 || a.shape.back() != b.shape.back()) {
    invalid("a must be (..., M, K) and b (N, K), not " + to_string(a.shape) + " and " + to_string(b.shape));
  }
}

void check_optional(const Problem& problem, const std::string& name, const char* dtype,
                    std::initializer_list<Shape> shapes) {
  const Tensor* input = problem.optional_input(name);
  if (input == nullptr) return;
  if (input->dtype != parse_dtype(dtype)) invalid(name + " must be " + dtype);
  if (std::ranges::count(shapes, input->shape) == 0)
    invalid(name + " cannot have shape " + to_string(input->shape));
}

TensorType output_type(const Problem& problem, const Shape& shape) {
  TensorType out{parse_dtype(problem.word("out_dtype")), shape, parse_layout(problem.word("out_layout"))};
  if (out.dtype == DType::kBool) invalid("out_dtype cannot be bool");
  if (out.dtype == DType::kS32 && problem.optional_input("scale") != nullptr)
    invalid("scale is not allowed with an s32 output");
  if (shape.size() > 2 && out.layout != Layout::kRow) invalid("out_layout must be row when a is batched");
  check_layout_fits(out.layout, shape);
  if (problem.has("out_ld")) {
    out.ld = problem.integer("out_ld");
    const int64_t smallest = smallest_ld(out.layout, shape);
    if (out.ld < smallest) invalid("out_ld must be at least " + std::to_string(smallest));
  }
  return out;
}

OutputTypes infer_int8_gemm(const Problem& problem) {
  const Tensor& a = problem.input("a");
  const Tensor& b = problem.input("b");
  check_operands(a, b);
  const Shape scalar;
  const Shape per_column{b.shape[0]};
  check_optional(problem, "a_zero_point", "s32", {scalar, a.rank() == 2 ? Shape{a.shape[0]} : scalar});
  check_optional(problem, "b_zero_point", "s32", {scalar, per_column});
  check_optional(problem, "bias", "s32", {per_column});
  check_optional(problem, "scale", "f32", {scalar, per_column});
  return {output_type(problem, joined(axes_before(a.shape, a.rank() - 1), per_column))};
}

GemmMatrix gemm_matrix(const Tensor& tensor) {
  GemmMatrix matrix{tensor.data, tensor.dtype, is_tiled(tensor.layout), tensor.layout, tensor.ld};
  if (matrix.tiled) return matrix;
  matrix.rows = index_map(axes_before(tensor.shape, tensor.rank() - 1), tensor.strides);
  matrix.column_stride = tensor.strides.back();
  return matrix;
}

GemmVector gemm_vector(const Tensor* tensor) {
  if (tensor == nullptr) return {};
  return {tensor->data, tensor->rank() == 0 ? 0 : tensor->strides[0]};
}

void run_int8_gemm(const Problem& problem, const Outputs& outputs, Stream& stream) {
  constexpr int64_t kZeroPointLimit = int64_t{1} << 40;
  const Tensor& b = problem.input("b");
  launch_int8_gemm(stream, {.out = gemm_matrix(outputs[0]),
                            .a = gemm_matrix(problem.input("a")),
                            .b = gemm_matrix(b),
                            .a_zero_point = gemm_vector(problem.optional_input("a_zero_point")),
                            .b_zero_point = gemm_vector(problem.optional_input("b_zero_point")),
                            .bias = gemm_vector(problem.optional_input("bias")),
                            .scale = gemm_vector(problem.optional_input("scale")),
                            .out_zero_point = std::clamp(problem.integer("out_zero_point"), -kZeroPointLimit,
                                                         kZeroPointLimit),
                            .m = element_count(outputs[0].shape) / b.shape[0],
                            .n = b.shape[0],
                            .k = b.shape[1]});
}

}  // namespace

Family int8_gemm_family() {
  return {
      {.name = "int8_gemm", .infer = infer_int8_gemm, .run = run_int8_gemm, .reads_tiled_matrices = true}};
}

}  // namespace conform::kernels
