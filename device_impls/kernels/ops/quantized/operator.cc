// quantize and scaled_mm.
#include "device_impls/kernels/engine/operator.h"

#include <algorithm>
#include <string>

#include "device_impls/kernels/common/moves.h"
#include "device_impls/kernels/engine/layouts.h"
#include "device_impls/kernels/ops/quantized/kernels.h"

namespace conform::kernels {
namespace {

using enum DType;

// How many blocks a matrix has along each axis. A whole axis is one, even if it is empty.
Shape scales_shape(const Problem& problem, const char* attribute, const Shape& matrix) {
  Shape shape = problem.integers(attribute);
  if (shape.size() != 2 || std::ranges::any_of(shape, [](int64_t size) { return size < 1 && size != -1; })) {
    invalid(std::string(attribute) + " must be two sizes, each positive or -1, not " + to_string(shape));
  }
  for (size_t axis = 0; axis < 2; ++axis) {
    shape[axis] = shape[axis] == -1 ? 1 : ceil_divide(matrix[axis], shape[axis]);
  }
  return shape;
}

ScaleBlock block_of(const Problem& problem, const char* attribute, const Shape& matrix) {
  const Shape block = problem.integers(attribute);
  const auto extent = [&](size_t axis) {
    const int64_t whole = std::max<int64_t>(matrix[axis], 1);
    return make_divisor(block[axis] == -1 ? whole : std::min(block[axis], whole));
  };
  return {extent(0), extent(1)};
}

bool rounds_up(const Problem& problem) { return problem.choice("scale_rounding", {"down", "up"}) == 1; }

OutputTypes infer_quantize(const Problem& problem) {
  static_cast<void>(problem.float_dtype({"x"}));
  const Shape& shape = problem.shape_of("x", 2);
  problem.expect_input("global_scale", {}, {kF32});
  const DType codes = problem.dtype("dtype", {kF8E4M3, kF8E4M3Fnuz, kF8E5M2, kF8E5M2Fnuz, kF4E2M1, kS8, kS4});
  const TensorType scales{problem.dtype("scale_dtype", {kF32, kF8E8M0, kF8E4M3}),
                          scales_shape(problem, "block", shape), parse_layout(problem.word("scale_layout"))};
  static_cast<void>(problem.choice("scale_layout", {"row", "col", "128x4"}));
  rounds_up(problem);
  if (bits_of(codes) == 4 && shape[1] % 2 != 0) unsupported("a row of 4-bit codes must fill whole bytes");
  return {{codes, shape}, scales};
}

void run_quantize(const Problem& problem, const Outputs& outputs, Stream& stream) {
  const Tensor& x = problem.input("x");
  const Tensor& scales = outputs[1];
  const bool in_tiles = is_tiled(scales.layout);
  if (in_tiles && physical_size(scales) > element_count(scales.shape)) {
    fill_with_zeros(stream, placed_at({scales.dtype, {physical_size(scales)}}, scales.data));
  }
  launch_quantize(stream, {.codes = rows_of(outputs[0]),
                           .x = rows_of(x),
                           .scales = in_tiles ? Rows{scales.data, scales.dtype} : rows_of(scales),
                           .tiles_ld = in_tiles ? scale_tiles_ld(scales.shape) : 0,
                           .global_scale = problem.optional_scalar("global_scale"),
                           .m = x.shape[0],
                           .k = x.shape[1],
                           .block = block_of(problem, "block", x.shape),
                           .blocks = element_count(scales.shape),
                           .blocks_across = make_divisor(scales.shape[1]),
                           .rounds_up = rounds_up(problem)});
}

OutputTypes infer_scaled_mm(const Problem& problem) {
  const int64_t k = problem.shape_of("a", 2)[1];
  Shape shape;
  for (const std::string name : {"a", "b"}) {
    const Shape matrix{problem.shape_of(name, 2)[0], k};
    problem.expect_input(name, matrix, {kF8E4M3, kF8E4M3Fnuz, kF8E5M2, kF8E5M2Fnuz, kF4E2M1, kS8});
    problem.expect_input(name + "_scale", scales_shape(problem, (name + "_block").c_str(), matrix),
                         {kF32, kF8E8M0, kF8E4M3});
    shape.push_back(matrix[0]);
  }
  problem.expect_input("bias", {shape[1]}, {kF16, kBf16, kF32});
  problem.expect_input("global_scale", {}, {kF32});
  return {{problem.dtype("out_dtype", {kF16, kBf16, kF32}), shape}};
}

ScaledOperand scaled_operand(const Problem& problem, const std::string& name) {
  const Tensor& codes = problem.input(name);
  return {rows_of(codes), rows_of(problem.input(name + "_scale")),
          block_of(problem, (name + "_block").c_str(), codes.shape), codes.shape[0]};
}

void run_scaled_mm(const Problem& problem, const Outputs& outputs, Stream& stream) {
  const Tensor* bias = problem.optional_input("bias");
  launch_scaled_mm(
      stream, {.out = matrices_of(outputs[0]),
               .operands = {scaled_operand(problem, "a"), scaled_operand(problem, "b")},
               .bias = bias != nullptr ? rows_of(*bias) : Rows{},
               .global_scale = problem.optional_scalar("global_scale"),
               .k = problem.input("a").shape[1],
               .scales_sums = problem.integers("a_block")[1] == -1 && problem.integers("b_block")[1] == -1});
}

}  // namespace

Family quantized_family() {
  return {{.name = "quantize", .infer = infer_quantize, .run = run_quantize, .takes_any_dtype = true},
          {.name = "scaled_mm", .infer = infer_scaled_mm, .run = run_scaled_mm, .takes_any_dtype = true}};
}

}  // namespace conform::kernels
