// A formula's quicker paths give what its plain rules do.
#include <gtest/gtest.h>

#include <fmt/format.h>

#include "tests/references/each_target.h"
#include "tests/references/evaluated.h"

namespace conform {
namespace {

// x is [4, 100], which is one run. `last` is its last element, and `i` has one index for each row.
Exact formula_result(std::string_view formula, std::string_view dtype, std::string_view last = "1") {
  const std::string text = fmt::format(R"(
version: 1
operators:
  - {{name: f, inputs: {{x: R C, y: R C, i: {{shape: R 1, dtype: s32, range: [0, C]}}}}, formula: "return {}"}}
cases:
  - name: it
    op: f
    dtype: {}
    inputs:
      x: {{shape: [4, 100], overwrite: [{{at: [0, 0], fill: {{constant: 0}}}}, {{at: [3, 99], fill: {{constant: {}}}}}]}}
      y: {{shape: [4, 100], fill: {{choice: [1, -3, 0.3, 7.7]}}}}
      i: {{shape: [4, 1], dtype: s32, fill: {{range: [0, 100]}}}}
)",
                                       formula, dtype, last);
  return Evaluated(parse_suite(text, "test.yaml")[0]).outputs[0];
}

// The SIMD rules decline a run, or some lines, with a NaN in them.
TEST(QuickRules, GiveWhatThePlainOnesDo) {
  for (const char* dtype : {"bf16", "f32"}) {
    for (const char* formula :
         {"x / y", "x * y / (y + 0.1)", "exp(x)", "exp(x * y)", "sigmoid(x * y)", "tanh(x)", "tanh(x + y)",
          "x + y - x * y", "sum(x, 1, keepdims=True) + y", "y - sum(x * y, 1, keepdims=True) + x",
          "mean(x * x, 1)", "max(x, 1)", "min(x, 1)"}) {
      SCOPED_TRACE(fmt::format("{} in {}", formula, dtype));
      const Exact plain = formula_result(formula, dtype, "nan");
      on_each_target([&] {
        const Exact quick = formula_result(formula, dtype);
        for (size_t i = 0; i < plain.values.size() * 3 / 4; ++i) {
          ASSERT_NEAR(quick.values[i], plain.values[i], 1e-13 * std::abs(plain.values[i])) << i;
          ASSERT_NEAR(quick.bounds[i], plain.bounds[i], 1e-6 * plain.bounds[i]) << i;
        }
      });
    }
  }
}

// x has two long rows. c is one number for each, and `dense` has the same numbers at every element.
Exact long_rows_result(std::string_view formula, std::string_view dtype, std::string_view fill) {
  const std::string text = fmt::format(R"(
version: 1
operators:
  - {{name: f, inputs: {{x: R C, y: R C, c: R 1, dense: R C}}, formula: "return {}"}}
cases:
  - name: it
    op: f
    dtype: {}
    inputs:
      x: {{shape: [2, 140001], fill: {}}}
      y: {{shape: [2, 140001]}}
      c: {{shape: [2, 1], fill: {{constant: 0.3}}, overwrite: &second {{at: [1], fill: {{constant: 2.7}}}}}}
      dense: {{shape: [2, 140001], fill: {{constant: 0.3}}, overwrite: *second}}
)",
                                       formula, dtype, fill);
  return Evaluated(parse_suite(text, "test.yaml")[0]).outputs[0];
}

void expect_same_results(const Exact& got, const Exact& expected) {
  expect_close(got.values, expected.values);
  for (size_t i = 0; i < got.bounds.size(); ++i) {
    if (got.bounds[i] == expected.bounds[i]) continue;
    ASSERT_NEAR(got.bounds[i], expected.bounds[i], 1e-6 * expected.bounds[i]) << i;
  }
}

TEST(QuickRules, OneResultForEachDistinctValueChangesNothing) {
  for (const char* fill : {"{normal: [0, 3]}", "bits"}) {
    for (const char* formula :
         {"exp(x - {})", "x * sigmoid(x * {}) * y", "tanh(x * {0}) * y + x / {0}", "tanh(x * {}) @ y.T"}) {
      SCOPED_TRACE(fmt::format("{} on {}", formula, fill));
      expect_same_results(long_rows_result(fmt::format(fmt::runtime(formula), "c"), "bf16", fill),
                          long_rows_result(fmt::format(fmt::runtime(formula), "dense"), "bf16", fill));
    }
  }
}

// A transpose keeps each element's own error.
TEST(QuickRules, ASumNeedsOnlyItsTermsTotalError) {
  for (const char* terms : {"exp(x - c)", "x * y + c", "1 / (x - y)", "log(x)"}) {
    for (const char* reduction : {"sum", "mean"}) {
      SCOPED_TRACE(fmt::format("{} of {}", reduction, terms));
      expect_same_results(long_rows_result(fmt::format("{}({}, 1)", reduction, terms), "f16", "normal"),
                          long_rows_result(fmt::format("{}(({}).T, 0)", reduction, terms), "f16", "normal"));
    }
  }
}

// Else a row of ties that lies across two runs would no longer be one.
TEST(QuickRules, GiveAFunctionTheSameLastBits) {
  on_each_target([] {
    for (const char* formula : {"exp(x)", "sigmoid(x)", "tanh(x)"}) {
      Exact plain = formula_result(formula, "f32", "nan");
      const Exact quick = formula_result(formula, "f32");
      plain.values.back() = quick.values.back();
      EXPECT_EQ(plain.values, quick.values) << formula;
    }
  });
}

// A transpose keeps the picking from moving ahead of the arithmetic.
TEST(QuickRules, PickingFirstChangesNothing) {
  for (const char* of : {"log_softmax(x)", "x * y[0] + max(y) - x", "cast(x, f32) * softmax(y)"}) {
    const Exact early = formula_result(fmt::format("take_along_axis({}, i, 1)", of), "bf16");
    const Exact late = formula_result(fmt::format("take_along_axis(({}).T, i.T, 0)", of), "bf16");
    EXPECT_EQ(early.values, late.values) << of;
    for (size_t i = 0; i < late.bounds.size(); ++i)
      EXPECT_NEAR(early.bounds[i], late.bounds[i], 1e-12 * late.bounds[i]) << of;
  }
}

TEST(QuickRules, AMaskThatIsAllOneWayStillKeepsBits) {
  const Exact taken = formula_result("where(i >= 0, x, y * y)", "f16");
  EXPECT_EQ(taken.values, formula_result("x", "f16").values);
  EXPECT_TRUE(
      std::ranges::all_of(taken.bounds, [](double bound) { return bound == 0 && std::signbit(bound); }));
  EXPECT_EQ(formula_result("where(i < 0, x, y * y)", "f16").values, formula_result("y * y", "f16").values);
}

}  // namespace
}  // namespace conform
