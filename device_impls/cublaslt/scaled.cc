#include "device_impls/cublaslt/scaled.h"

#include <string>

#include "device_impls/adapter/answer.h"
#include "device_impls/cublaslt/matrix.h"
#include "device_impls/cublaslt/multiply.h"

namespace conform::cublaslt {
namespace {

using adapter::cannot_ask;
using adapter::Dims;
using adapter::View;

View fp8_matrix(const ConformTensor& tensor) {
  View matrix = adapter::view_of(tensor);
  if (matrix.rank() != 2 || matrix.is_tiled()) cannot_ask("an operand is not a matrix with strides");
  if (!matrix.is(CONFORM_DL_F8E4M3, 8) && !matrix.is(CONFORM_DL_F8E5M2, 8))
    cannot_ask("it passes scaled_mm only in f8e4m3 and f8e5m2");
  return matrix;
}

// The library takes only the scales' address, and expects this shape and these strides.
void require_stored_as(const View& scales, const Dims& shape, const Dims& strides) {
  if (scales.shape != shape) cannot_ask("there is not one scale for each block");
  if (!scales.is(kDLFloat, 32) || scales.is_tiled()) cannot_ask("it passes only f32 scales with strides");
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && scales.strides[axis] != strides[axis]) {
      cannot_ask("cuBLASLt needs these scales to have strides " + std::to_string(strides[0]) + " and " +
                 std::to_string(strides[1]));
    }
  }
}

Scales scales_of([[maybe_unused]] const View& matrix, const ConformTensor& tensor,
                 const ConformAttr& attribute) {
  const View scales = adapter::view_of(tensor);
  const Dims block(attribute.ints, attribute.ints + attribute.num_ints);
  const auto in_mode = [&](int32_t mode, const Dims& shape, const Dims& strides) {
    require_stored_as(scales, shape, strides);
    return Scales{scales.data, mode};
  };
  if (block == Dims{-1, -1}) return in_mode(0, {1, 1}, {1, 1});
#if CUBLAS_VERSION >= 120900
  const int64_t rows = matrix.shape[0];
  const int64_t across = (matrix.shape[1] + 127) / 128;
  if (block == Dims{1, -1}) return in_mode(CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F, {rows, 1}, {1, 1});
  if (block == Dims{1, 128})
    return in_mode(CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F, {rows, across}, {1, rows});
  if (block == Dims{128, 128}) {
    return in_mode(CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F, {(rows + 127) / 128, across},
                   {(across + 3) / 4 * 4, 1});
  }
#endif
  cannot_ask("cuBLASLt has no f32 scales for blocks of this size");
}

DLDataType output_dtype(const std::string& name) {
  if (name == "f32") return {kDLFloat, 32, 1};
  if (name == "f16") return {kDLFloat, 16, 1};
  if (name == "bf16") return {kDLBfloat, 16, 1};
  cannot_ask("scaled_mm has no output in " + name);
}

}  // namespace

void multiply_scaled(const Library& library, const ConformNode& node, const ConformTensor* const* inputs,
                     const ConformHost& host) {
  const auto input = [&](const char* name) { return conform_input(&node, inputs, name); };
  adapter::Product product{.a = fp8_matrix(*input("a")), .b = fp8_matrix(*input("b"))};
  Fp8Inputs fp8{.a = scales_of(product.a, *input("a_scale"), *conform_attr(&node, "a_block")),
                .b = scales_of(product.b, *input("b_scale"), *conform_attr(&node, "b_block"))};
  const Dims shape{product.a.shape[0], product.b.shape[0]};
  if (const ConformTensor* tensor = input("bias")) {
    View bias = adapter::view_of(*tensor);
    if (!bias.is_dense_vector() || bias.shape[0] != shape[1])
      cannot_ask("cuBLASLt takes a bias only as a dense vector with one element per column");
    adapter::insert_axis(bias, 0);
    fp8.bias = bias.data;
    fp8.bias_type = matrix_of(bias).type;
  }
  if (const ConformTensor* tensor = input("global_scale")) {
    if (tensor->dl.ndim != 0) cannot_ask("global_scale is not a scalar");
    product.scale = adapter::view_of(*tensor);
  }
  adapter::swap_last_axes(product.b);
  product.output = product.c =
      adapter::planned_output(output_dtype(conform_attr(&node, "out_dtype")->string), shape);
  multiply(library, product, host, fp8);
}

}  // namespace conform::cublaslt
