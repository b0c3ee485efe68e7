// Random quantised products, alone and on weights that the backend packs.
#include <algorithm>

#include "references/operators/random_problem.h"
#include "references/tensor/layout.h"

namespace conform {
namespace {

// With zero points in the operands' ranges, a sum this long and a small bias cannot wrap.
constexpr int64_t kLongestSum = 32768;

std::string matrix_layout(Sampler& rng) {
  return rng.word({"row", "col", "col32", "col4_4r2_8c", "col32_2r_4r4", "vnni4"});
}

RandomTensor draw_operand(Sampler& rng, const char* name, const Shape& shape) {
  return {name, rng.pick({DType::s8, DType::s8, DType::u8}), shape,
          rng.fill({"uniform", "uniform", "uniform", "extreme", {"exact", {3}}})};
}

Shape scalar_or(Sampler& rng, int64_t length) { return rng.chance(50) ? Shape{} : Shape{length}; }

FillSpec zero_point_fill(DType operand) {
  return {"uniform", {lowest_number(operand), highest_number(operand)}};
}

void draw_epilogue(Sampler& rng, int64_t n, RandomProblem& drawn) {
  const std::string out = rng.word({"s32", "s32", "s32", "f32", "f16", "bf16", "s8", "s8", "u8"});
  drawn.attrs.values["out_dtype"] = out;
  const bool may_wrap = out == "s32" ? rng.chance(10) : rng.convention(10);
  if (rng.chance(35))
    drawn.inputs.push_back(
        {"bias", DType::s32, {n}, may_wrap ? "extreme" : FillSpec("uniform", {-20000, 20000})});
  if (out != "s32" && rng.chance(85)) {
    // Powers of two make exact ties.
    drawn.inputs.push_back({"scale", DType::f32, scalar_or(rng, n),
                            rng.fill({{"uniform", {0.0001, 0.004}},
                                      {"normal", {0, 0.01}},
                                      {"normal", {0, 0.01}},
                                      {"uniform", {1, 1000000}},
                                      {"choice", {0.5, 0.25, 0.00390625}}})});
  }
  if ((out == "s8" || out == "u8") && rng.chance(60))
    drawn.attrs.values["out_zero_point"] = rng.between(0, 255) - (out == "s8" ? 128 : 0);
}

RandomProblem draw_int8_gemm(Sampler& rng) {
  const Shape m_n_k = rng.product_extents();
  const int64_t m = m_n_k[0];
  const int64_t n = m_n_k[1];
  const int64_t k = std::min(m_n_k[2], kLongestSum);
  const bool has_batch = rng.chance(10);
  Shape a = has_batch ? rng.shape(rng.between(1, 2), 6) : Shape{};
  a.insert(a.end(), {m, k});
  RandomProblem drawn{{draw_operand(rng, "a", a), draw_operand(rng, "b", {n, k})}};
  if (rng.chance(30)) {
    drawn.inputs.push_back({"a_zero_point", DType::s32, has_batch ? Shape{} : scalar_or(rng, m),
                            zero_point_fill(drawn.inputs[0].dtype)});
  }
  if (rng.chance(30))
    drawn.inputs.push_back(
        {"b_zero_point", DType::s32, scalar_or(rng, n), zero_point_fill(drawn.inputs[1].dtype)});
  draw_epilogue(rng, n, drawn);
  if (!has_batch && rng.chance(25)) {
    const std::string layout = matrix_layout(rng);
    drawn.attrs.values["out_layout"] = layout;
    const int64_t smallest_ld = make_desc(DType::s32, {m, n}, parse_layout(layout).value_or(Layout::row)).ld;
    if (rng.chance(40)) drawn.attrs.values["out_ld"] = smallest_ld + rng.pick({1, 4, 32, 1024});
  }
  return drawn;
}

void make_int8_gemm_invalid(Sampler& rng, RandomProblem& drawn) {
  if (rng.chance(85)) {
    perturb(rng, drawn);
  } else if (rng.chance(50)) {
    // Invalid if there is a scale.
    drawn.attrs.values["out_dtype"] = "s32";
    drawn.attrs.values.erase("out_zero_point");
  } else {
    drawn.attrs.values["out_ld"] = drawn.inputs[1].shape[0] - 1;
  }
}

RandomProblem draw_prepacked(Sampler& rng) {
  const Shape m_n_k = rng.shape(3, 4 * rng.element_limit());
  return {
      .inputs = {draw_operand(rng, "a", {m_n_k[0], m_n_k[2]}), draw_operand(rng, "w", {m_n_k[1], m_n_k[2]})},
      .nodes = {{"reorder", {"w"}, {"b"}, {{{"layout", matrix_layout(rng)}}}},
                {"int8_gemm", {"a", "b"}, {"product"}, {{{"out_layout", matrix_layout(rng)}}}},
                {"reorder", {"product"}, {"y"}, {{{"layout", matrix_layout(rng)}}}}},
      .outputs = {rng.word({"product", "y"})}};
}

}  // namespace

std::vector<ProblemSource> int8_gemm_problems() {
  return {{.op = "int8_gemm",
           .draw = draw_int8_gemm,
           .weight = 4,
           .tiled_percent = 25,
           .make_invalid = make_int8_gemm_invalid},
          {"graph", draw_prepacked}};
}

}  // namespace conform
