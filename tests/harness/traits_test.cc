#include "harness/run/traits.h"

#include <gmock/gmock.h>

#include "harness/suite/load/load_suite.h"

namespace conform {
namespace {

// `lacked` must be absent.
void expect_traits(const std::string& entry, const std::vector<std::string>& held,
                   const std::vector<std::string>& lacked) {
  const std::vector<Case> cases =
      parse_suite("version: 1\ncases:\n- {name: one, " + entry + "}", "cases.yaml");
  std::vector<std::string> texts;
  for (const CaseTrait& trait : traits_of(cases.at(0))) texts.push_back(trait.text());
  for (const std::string& text : held) EXPECT_THAT(texts, testing::Contains(text));
  for (const std::string& text : lacked) EXPECT_THAT(texts, testing::Not(testing::Contains(text)));
}

TEST(Traits, NameSizesAndAttributes) {
  expect_traits(R"(op: attention, dtype: f32, attrs: {causal: bottom_right, scale: 0.3},
                   inputs: {q: {shape: [2, 6, 7, 5]}, k: {shape: [2, 2, 5, 5]}, v: {shape: [2, 2, 5, 3]},
                            mask: {shape: [7, 5], dtype: bool}})",
                {"dtype is f32", "H / G is 3", "dimension D is equal to Sk", "dimension H is twice Dv",
                 "the query length is greater than the key length", "mask is bool", "mask is given",
                 "scale is given", "scale is 0.3", "causal is \"bottom_right\""},
                {"sinks is given", "the output is empty"});
  expect_traits("op: cumsum, dtype: f16, attrs: {dim: -3}, inputs: {x: {shape: [9, 4, 5]}}",
                {"dim is the first axis", "the length along dim is 9", "the rank of x is 3",
                 "the number of rows of x is 36", "the number of bytes in a row of x is 10"},
                {"dim is the last axis"});
}

TEST(Traits, TellKindsOfViewApart) {
  expect_traits(
      R"(op: add, dtype: f16, inputs: {a: {shape: [2, 3, 8], strides: [40, 12, 1], offset: 1},
                                                 b: {shape: [2, 3, 8], strides: [0, 1, 3]}})",
      {"a is misaligned", "the padded pitch of a is 12", "a is unevenly spaced from row to row",
       "b is transposed in memory", "b is strided along its last axis", "b is broadcast by a stride of 0",
       "b is laid out differently from a", "an input is strided"},
      {"a is transposed in memory", "a is strided along its last axis", "b is misaligned"});
}

TEST(Traits, DescribeValues) {
  expect_traits(R"(op: add, dtype: f32, inputs: {a: {shape: [3], values: [1, -.inf, -300]},
                                                 b: {shape: [3], fill: {normal: [-100, 1]}}})",
                {"a is -inf in places", "max|a| is about 300", "b is all negative in places",
                 "b is far from zero for its spread"},
                {"a is +inf in places", "a is all negative in places", "b is infinite or NaN in places"});
}

TEST(Traits, DescribeAGraphsEdges) {
  expect_traits(R"(dtype: f32, inputs: {x: {shape: [2, 3]}}, outputs: [y, z],
                   graph: [{name: p, op: permute, inputs: [x], outputs: [y], attrs: {dims: [1, 0]}},
                           {name: m, op: mul, inputs: [y, y], outputs: [z]}])",
                {"mul is in the graph", "a permute node is given dims=[1, 0]", "a mul node is fed by permute",
                 "a mul node is fed one value twice", "an intermediate is also an output"},
                {"a permute node is fed by mul"});
}

}  // namespace
}  // namespace conform
