#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "harness/suite/stock_operators.h"
#include "tests/references/each_target.h"
#include "tests/references/evaluated.h"

namespace conform {
namespace {

Exact only_output(const std::string& entry) {
  return Evaluated(cases_of("- {name: it, " + entry + "}").at(0)).outputs.at(0);
}

TEST(Reference, AgreesWithPyTorchInFloat64) {
  std::set<const Operator*> covered;
  for (const Case& problem : load_suite({CONFORM_TEST_DATA "/pytorch"})) {
    SCOPED_TRACE(problem.id);
    const Evaluated evaluated(problem);
    ASSERT_EQ(problem.known_outputs.size(), evaluated.outputs.size());
    for (size_t i = 0; i < evaluated.outputs.size(); ++i) {
      EXPECT_EQ(problem.known_outputs[i].tensor.desc.shape,
                problem.inference.values[problem.graph.outputs[i]].desc.shape);
      expect_close(evaluated.outputs[i].values, TensorReader(problem.known_outputs[i].tensor).all_values());
    }
    for (const Node& node : problem.graph.nodes) covered.insert(node.op);
  }
  // A later operator is held to PyTorch through the torch backend.
  for (const Operator* op : all_operators())
    EXPECT_TRUE(covered.contains(op) || !op->needs_no_listing) << op->name;
}

// The shapes cross the edges of the fast forms' blocks.
constexpr const char* kBlockedCases = R"(
- name: weight_norm
  op: weight_norm
  dtype: [f16, f32]
  cross: pairwise
  matrix:
    fill: [normal, {choice: [0.1, -3]}]
    s: [{v: [3, 2100], dim: 0, n: 3}, {v: [70, 2, 1100], dim: 1, n: 2}, {v: [2, 2100], dim: 1, n: 2100}, {v: [900, 3], dim: 1, n: 3}]
  inputs: {v: {shape: $v, fill: $fill}, g: {shape: [$n]}}
  attrs: {dim: $dim}
- name: matmul
  op: matmul
  dtype: [bf16, f32]
  cross: pairwise
  matrix:
    fill: [normal, {normal: [0, 1e-13]}, {normal: [0, 1e11]}, {choice: [0.1, -3]}]
    s: [{a: [6, 2, 300], b: [2, 300, 3], t: false}, {a: [1, 258, 2], b: [1, 3, 2], t: true},
        {a: [2, 2, 3], b: [1, 3, 260], t: false}, {a: [1, 1, 258], b: [1, 258, 258], t: true}]
  inputs: {a: {shape: $a, fill: $fill, view: padded}, b: {shape: $b, fill: $fill}}
  attrs: {broadcast: group, transpose_b: $t}
- name: attention
  op: attention
  dtype: [f16, bf16, f32]
  cross: pairwise
  matrix:
    fill: [normal, {choice: [0.1, -3]}]
    causal: [none, top_left, bottom_right]
    s: [{q: 67, k: 5, mask: null, scale: null}, {q: 2, k: 70, mask: {shape: [2, 70]}, scale: -0.3}]
  inputs:
    q: {shape: [1, 4, $q, 6], fill: $fill}
    k: {shape: [1, 2, $k, 6], fill: $fill, view: interleaved}
    v: {shape: [1, 2, $k, 11], fill: $fill}
    mask: $mask
  attrs: {causal: $causal, scale: $scale}
- name: int8_gemm
  op: int8_gemm
  dtype: s32
  matrix: {s: [{m: 3, n: 5, k: 2100}, {m: 243, n: 2, k: 33}, {m: 2, n: 483, k: 7}]}
  inputs:
    a: {shape: [$m, $k], dtype: u8, layout: col32}
    b: {shape: [$n, $k], dtype: s8, layout: col4_4r2_8c}
    a_zero_point: {shape: [$m]}
    b_zero_point: {shape: [$n]}
    bias: {shape: [$n]}
- name: int8_gemm_signs
  op: int8_gemm
  dtype: s32
  matrix: {a: [s8, u8], b: [s8, u8], k: [512, 4199]}
  inputs:
    a: {shape: [13, $k], dtype: $a, fill: bits}
    b: {shape: [7, $k], dtype: $b, fill: bits}
    a_zero_point: {shape: [13]}
    b_zero_point: {shape: [7]}
    bias: {shape: [7]}
- name: int8_gemm_extremes
  op: int8_gemm
  dtype: s32
  matrix: {a: [{type: s8, x: -128}, {type: u8, x: 255}], y: [-128, 127]}
  inputs:
    a: {shape: [2, 70000], dtype: $type, fill: {choice: [$x]}}
    b: {shape: [2, 70000], dtype: s8, fill: {choice: [$y]}}
    a_zero_point: {shape: [2]}
    b_zero_point: {shape: [2]}
    bias: {shape: [2]}
- name: weight_norm_repeats
  op: weight_norm
  dtype: f32
  matrix:
    s:
      - {v: [3, 9000], g: [3], dim: 0}
      - {v: [3000, 3], g: [3], dim: 1}
      - {v: [2, 3, 5000], g: [3], dim: 1}
      - {v: [3, 2, 2500], g: [2], dim: 1}
      - {v: [2, 9001], g: [9001], dim: 1}
  inputs: {v: {shape: $v}, g: {shape: $g}}
  attrs: {dim: $dim}
)";

TEST(Reference, FastFormsAgreeWithThePlainOnesOnEveryTarget) {
  for (const Case& problem : cases_of(kBlockedCases)) {
    SCOPED_TRACE(problem.id);
    const Exact plain =
        plain_form(problem.op_name(), Evaluated(problem).inputs, problem.graph.nodes[0].attrs);
    on_each_target([&] {
      const Exact fast = Evaluated(problem).outputs[0];
      expect_close(fast.values, plain.values);
      for (size_t i = 0; i < plain.bounds.size(); ++i) {
        // The plain forms take the terms as independent draws, and the values can only add to that.
        ASSERT_GE(fast.bounds[i], plain.bounds[i] * (1 - 1e-6)) << "element " << i;
        if (problem.id.find("choice") != std::string::npos) continue;
        ASSERT_LE(fast.bounds[i], plain.bounds[i] * 3) << "element " << i;
      }
    });
  }
}

TEST(Reference, ExactSumsAreProvedFromTheData) {
  const auto bound = [](const std::string& fill) {
    return only_output("op: matmul, dtype: f32, inputs: {a: {shape: [1024], fill: " + fill +
                       "}, b: {shape: [1024], fill: {constant: 128}}}")
        .bounds[0];
  };
  EXPECT_EQ(bound("{choice: [-127, 127]}"), 0);
  EXPECT_GT(bound("{choice: [-128, 128]}"), 0);
  EXPECT_GT(bound("{choice: [1, 1.1]}"), 0);
}

TEST(Reference, ValuesDecideWhetherRoundingsAreIndependent) {
  const auto relative_bound = [](const std::string& a, const std::string& b) {
    const Exact exact = only_output("op: matmul, dtype: f32, inputs: {a: {shape: [4096], " + a +
                                    "}, b: {shape: [4096], " + b + "}}");
    return exact.bounds[0] / exact.values[0] / (0x1p-24 * 4096);
  };
  const std::string spread = "fill: {uniform: [0, 1]}";
  EXPECT_LT(relative_bound(spread, spread), 0.1);
  EXPECT_LT(relative_bound(spread, "fill: {constant: 0.3}"), 0.1);
  EXPECT_GT(relative_bound("fill: {uniform: [1, 1.00001]}", "fill: {constant: 0.3}"), 1);
  EXPECT_GT(relative_bound(spread + ", strides: [0]", "fill: {choice: [0.3, 0.7]}"), 1);
}

TEST(Reference, OperatorsWithTheirOwnCodeAgreeWithTheirFormulas) {
  std::set<std::string> covered;
  for (Case problem : load_suite({CONFORM_TEST_DATA "/../../cases"}, {.tier = Tier::smoke})) {
    const Operator* op = problem.graph.nodes[0].op;
    if (problem.is_graph || op->native == nullptr || problem.inference.refusal ||
        problem.tier != Tier::smoke || size_of(problem).dense > 20'000)
      continue;
    SCOPED_TRACE(problem.id);
    const Exact own = Evaluated(problem).outputs[0];
    Operator plain = *op;
    plain.native = nullptr;
    problem.graph.nodes[0].op = &plain;
    const Exact formula = Evaluated(problem).outputs[0];
    for (size_t i = 0; i < own.values.size(); ++i) {
      if (std::isinf(own.bounds[i] + formula.bounds[i])) continue;
      // A near tie lies midway in one, and on a whole number in the other.
      if (own.bounds[i] == 0.5 && std::abs(own.values[i] - formula.values[i]) == 0.5) continue;
      ASSERT_NO_FATAL_FAILURE(expect_close({formula.values[i]}, {own.values[i]})) << "element " << i;
      covered.insert(op->name);
    }
  }
  EXPECT_EQ(std::ssize(covered),
            std::ranges::count_if(all_operators(), [](const Operator* op) { return op->native != nullptr; }));
}

TEST(Reference, TiesGoToEvenAndNearTiesEitherWay) {
  const auto quantized = [](const std::string& bias, const std::string& scale) {
    return only_output(
        "op: int8_gemm, dtype: s8, attrs: {out_dtype: s8, out_zero_point: 3}, inputs: {a: {shape: [1, 0]}, "
        "b: {shape: [4, 0]}, "
        "bias: {shape: [4], dtype: s32, values: " +
        bias + "}, scale: {shape: [], dtype: f32, values: " + scale + "}}");
  };
  const Exact ties = quantized("[1, 3, -5, 999]", "0.5");
  EXPECT_EQ(ties.values, (std::vector<double>{3, 5, 1, 127}));
  EXPECT_EQ(ties.bounds, (std::vector<double>{0, 0, 0, 0}));
  // 25 times f32's 0.1 is just over 2.5, and rounds to it in f32.
  const Exact near = quantized("[25, 26, 24, -9999]", "0.1");
  EXPECT_EQ(near.values, (std::vector<double>{5.5, 6, 5, -128}));
  EXPECT_EQ(near.bounds, (std::vector<double>{0.5, 0, 0, 0}));
}

TEST(Reference, LargeSumKeepsItsBoundEvenIfItFitsF32) {
  const Exact exact = only_output(
      "op: int8_gemm, dtype: s8, attrs: {out_dtype: f32}, inputs: {a: {shape: [1, 0]}, b: {shape: [2, 0]}, "
      "bias: {shape: [2], dtype: s32, values: [16777215, 33554432]}}");
  EXPECT_EQ(exact.bounds[0], 0);
  EXPECT_NEAR(exact.bounds[1], 4, 1e-6);
}

TEST(Reference, NanBehindAMaskIsUndefinedAndNanInViewIsNan) {
  const Exact exact = only_output(
      "op: attention, dtype: f32, inputs: {q: {shape: [1, 1, 2, 1]}, k: {shape: [1, 1, 2, 1]}, v: {shape: "
      "[1, 1, 2, 2], values: [1, 2, nan, 2]}, "
      "mask: {shape: [2, 2], dtype: bool, values: [1, 0, 1, 1]}}");
  EXPECT_TRUE(std::isinf(exact.bounds[0]));
  EXPECT_TRUE(std::isnan(exact.values[2]) && exact.bounds[2] == 0);
  EXPECT_NEAR(exact.values[3], 2, 1e-12);
  EXPECT_LT(exact.bounds[3], 1e-5);
}

TEST(Reference, IntermediateMayBeRoundedOrNot) {
  // 2049 is a tie in f16, so the difference is 1 if the sum is kept wide and 0 if it is rounded.
  const Exact exact = only_output(
      "dtype: f16, inputs: {a: {shape: [2], values: [2048, 16]}, b: {shape: [], values: 1}, c: {shape: [], "
      "values: -2048}}, outputs: [out], graph: ["
      "{name: n1, op: add, inputs: [a, b], outputs: [s]}, {name: n2, op: reshape, inputs: [s], outputs: [t], "
      "attrs: {shape: [2, 1]}}, "
      "{name: n3, op: add, inputs: [t, c], outputs: [out]}]");
  EXPECT_EQ(exact.values, (std::vector<double>{1, -2031}));
  EXPECT_NEAR(exact.bounds[0], 1, 1e-6);
  EXPECT_EQ(exact.bounds[1], 0);
}

TEST(Reference, ProbabilityMayFallFurtherThanItMayRise) {
  // In bf16 the second score is -12 give or take 12, so the first probability may be only a half.
  const Exact exact = only_output(
      "dtype: bf16, inputs: {a: {shape: [2], values: [0, 4096]}, b: {shape: [2], values: [0, 20]}, "
      "c: {shape: [2], values: [0, -4128]}}, outputs: [p], graph: ["
      "{name: n1, op: add, inputs: [a, b], outputs: [s]}, {name: n2, op: add, inputs: [s, c], outputs: [t]}, "
      "{name: n3, op: softmax, inputs: [t], outputs: [p]}]");
  EXPECT_GT(exact.values[0], 0.999);
  EXPECT_GT(exact.bounds[0], 0.5);
}

TEST(Reference, SpellingsOfGqaAgreeOnTheSameInputs) {
  const std::vector<Case> cases = cases_of(R"(
- name: fused
  <<: &common
    dtype: f32
    stream: shared
    matrix: {heads: [{g: 6, r: 1}, {g: 1, r: 6}, {g: 2, r: 3}], masked: [0, -inf]}
    inputs:
      q: {shape: [2, 6, 5, 16]}
      k: {shape: [2, $g, 9, 16]}
      v: {shape: [2, $g, 9, 7]}
      mask: {shape: [5, 9], overwrite: {at: [[1, 4], [0, 3]], fill: {constant: $masked}}}
      scale: {shape: [], values: 0.25}
    outputs: [out]
  graph: [{name: a, op: attention, inputs: [q, k, v, mask], outputs: [out]}]
- name: repeated
  <<: *common
  graph:
    - {name: a, op: repeat_interleave, inputs: [k], outputs: [k6], attrs: {repeats: $r, dim: 1}}
    - {name: b, op: reshape, inputs: [v], outputs: [v5], attrs: {shape: [2, $g, 1, 9, 7]}}
    - {name: c, op: expand, inputs: [v5], outputs: [vr], attrs: {shape: [2, $g, $r, 9, 7]}}
    - {name: d, op: reshape, inputs: [vr], outputs: [v6], attrs: {shape: [2, 6, 9, 7]}}
    - {name: e, op: attention, inputs: [q, k6, v6, mask], outputs: [out]}
- name: five-axes
  <<: *common
  graph:
    - {name: a, op: reshape, inputs: [q], outputs: [q5], attrs: {shape: [2, $g, $r, 5, 16]}}
    - {name: b, op: reshape, inputs: [k], outputs: [k5], attrs: {shape: [2, $g, 1, 9, 16]}}
    - {name: c, op: reshape, inputs: [v], outputs: [v5], attrs: {shape: [2, $g, 1, 9, 7]}}
    - {name: d, op: matmul, inputs: [q5, k5], outputs: [raw], attrs: {transpose_b: true}}
    - &scaled {name: e, op: mul, inputs: [raw, scale], outputs: [s]}
    - &masked {name: f, op: add, inputs: [s, mask], outputs: [t]}
    - &weights {name: g, op: softmax, inputs: [t], outputs: [p]}
    - {name: h, op: matmul, inputs: [p, v5], outputs: [o5]}
    - {name: i, op: reshape, inputs: [o5], outputs: [out], attrs: {shape: [2, 6, 5, 7]}}
- name: grouped
  <<: *common
  graph:
    - {name: a, op: matmul, inputs: [q, k], outputs: [raw], attrs: {transpose_b: true, broadcast: group}}
    - *scaled
    - *masked
    - *weights
    - {name: b, op: matmul, inputs: [p, v], outputs: [out], attrs: {broadcast: group}}
)");
  ASSERT_EQ(cases.size(), 24);
  for (size_t i = 6; i < cases.size(); ++i) {
    SCOPED_TRACE(cases[i].id);
    const Exact spelt = Evaluated(cases[i]).outputs[0];
    expect_close(spelt.values, Evaluated(cases[i % 6]).outputs[0].values);
    EXPECT_LT(std::ranges::max(spelt.bounds), 1e-4);
  }
}

TEST(Reference, DecomposedShuffleAgreesWithTheOperator) {
  const std::string inputs = "dtype: f32, inputs: {x: {shape: [2, 18, 4, 5], fill: index}}, ";
  EXPECT_EQ(
      only_output(inputs + "op: pixel_shuffle, attrs: {factor: 3}").values,
      only_output(inputs +
                  "outputs: [out], graph: [{name: a, op: reshape, inputs: [x], outputs: [a], attrs: {shape: "
                  "[2, 2, 3, 3, 4, 5]}}, "
                  "{name: b, op: permute, inputs: [a], outputs: [b], attrs: {dims: [0, 1, 4, 2, 5, 3]}}, "
                  "{name: c, op: reshape, inputs: [b], outputs: [out], attrs: {shape: [2, 2, 12, 15]}}]")
          .values);
}

}  // namespace
}  // namespace conform
