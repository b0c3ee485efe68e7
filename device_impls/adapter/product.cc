#include "device_impls/adapter/product.h"

#include <algorithm>
#include <string_view>

#include "device_impls/adapter/answer.h"

namespace conform::adapter {
namespace {

Dims batch_of(const View& matrices) { return {matrices.shape.begin(), matrices.shape.end() - 2}; }

void transpose_b(Product& product) {
  product.b_is_transposed = product.b.is_tiled();
  if (!product.b_is_transposed) swap_last_axes(product.b);
}

// Gives a and b one rank, and returns the shape of their product if they have one.
Dims align(Product& product) {
  View& a = product.a;
  View& b = product.b;
  if ((a.is_tiled() || b.is_tiled()) && (a.rank() != 2 || b.rank() != 2))
    cannot_ask("a batched operand has a tiled layout");
  while (a.rank() < b.rank()) insert_axis(a, 0);
  while (b.rank() < a.rank()) insert_axis(b, 0);
  Dims shape = a.shape;
  for (size_t axis = 0; axis + 2 < shape.size(); ++axis) {
    if (shape[axis] == 1) shape[axis] = b.shape[axis];
  }
  shape.back() = product.b_is_transposed ? b.shape[0] : b.shape.back();
  return shape;
}

// H heads against G are (G, H/G) against (G, 1).
void spell_out_groups(Product& product) {
  if (product.a.rank() < 3) return;
  const size_t axis = product.a.rank() - 3;
  const int64_t heads = product.a.shape[axis];
  const int64_t groups = product.b.shape[axis];
  if (groups <= 1 || heads == groups || heads % groups != 0) return;
  for (View* view : {&product.a, &product.b, &product.c}) split_axis(*view, axis, groups);
}

Product matmul_of(const ConformNode& node, const ConformTensor* const* inputs) {
  Product product{.a = view_of(*inputs[0]), .b = view_of(*inputs[1])};
  if (product.a.rank() == 0 || product.b.rank() == 0) cannot_ask("an operand has rank 0");
  const bool a_is_vector = product.a.rank() == 1;
  const bool b_is_vector = product.b.rank() == 1;
  if (a_is_vector) insert_axis(product.a, 0);
  if (b_is_vector) insert_axis(product.b, 0);
  if (b_is_vector || conform_attr(&node, "transpose_b")->integer != 0) transpose_b(product);
  const std::string_view rule = conform_attr(&node, "broadcast")->string;
  if (rule == "none" && batch_of(product.a) != batch_of(product.b))
    cannot_ask("the batch shapes differ, and the library always broadcasts them");

  Dims shape = align(product);
  product.c = planned_output(product.a.dtype, shape);
  if (a_is_vector) shape.erase(shape.end() - 2);
  if (b_is_vector) shape.pop_back();
  product.output = planned_output(product.a.dtype, shape);
  if (rule == "group") spell_out_groups(product);
  return product;
}

Product int8_gemm_of(const ConformNode& node, const ConformTensor* const* inputs) {
  const auto optional_input = [&](size_t i) {
    return inputs[i] != nullptr ? std::optional(view_of(*inputs[i])) : std::nullopt;
  };
  Product product{.a = view_of(*inputs[0]),
                  .b = view_of(*inputs[1]),
                  .is_int8 = true,
                  .a_zero_point = optional_input(2),
                  .b_zero_point = optional_input(3),
                  .bias = optional_input(4),
                  .scale = optional_input(5),
                  .out_zero_point = conform_attr(&node, "out_zero_point")->integer};
  // The library would be asked for some other product, which it may well have.
  if (product.a.rank() < 2 || product.b.rank() != 2) cannot_ask("a is not (..., M, K), or b is not (N, K)");
  transpose_b(product);
  product.c = planned_output(dtype_named(conform_attr(&node, "out_dtype")->string), align(product),
                             conform_attr(&node, "out_layout")->string, conform_attr(&node, "out_ld"));
  product.output = product.c;
  return product;
}

}  // namespace

Product gemm_of(const ConformNode& node, const ConformTensor* const* inputs) {
  const ConformAttr* alpha = conform_attr(&node, "alpha");
  const ConformAttr* beta = conform_attr(&node, "beta");
  if (node.num_inputs != 3 || alpha == nullptr || beta == nullptr) cannot_ask("this is not the stock gemm");
  Product product{.a = view_of(*inputs[0]),
                  .b = view_of(*inputs[1]),
                  .c = view_of(*inputs[2]),
                  .alpha = static_cast<float>(alpha->real),
                  .beta = static_cast<float>(beta->real)};
  for (const View* view : {&product.a, &product.b, &product.c}) {
    if (view->rank() < 2 || product.c.rank() < 2 || batch_of(*view) != batch_of(product.c))
      cannot_ask("the operands are not matrices with one batch shape");
  }
  product.output = planned_output(product.c.dtype, product.c.shape);
  return product;
}

std::optional<Product> product_of(const ConformNode& node, const ConformTensor* const* inputs) {
  if (std::string_view(node.op) == "matmul") return matmul_of(node, inputs);
  if (std::string_view(node.op) == "int8_gemm") return int8_gemm_of(node, inputs);
  return std::nullopt;
}

}  // namespace conform::adapter
