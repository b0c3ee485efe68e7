// The scope of a file's operators, and the problems that are derived from them.
#include <gmock/gmock.h>

#include "harness/gate/fingerprint.h"
#include "harness/suite/load/load_suite.h"
#include "harness/suite/write_case.h"

namespace conform {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::Not;

std::vector<Case> cases_with(const std::string& operators, const std::string& cases = "") {
  return parse_suite("version: 1\noperators:\n" + operators + "\ncases: [" + cases + "]", "f.yaml");
}

std::vector<std::string> derived_labels(const std::string& definition, const std::string& topic) {
  std::vector<std::string> labels;
  for (const Case& problem : cases_with(definition)) {
    const std::string start = "f/derived/" + topic + "@dtype=f32,";
    if (problem.id.starts_with(start)) labels.push_back(problem.id.substr(start.size()));
  }
  return labels;
}

TEST(OwnOperators, ShadowAStockOneAndMayCallIt) {
  const Case problem = cases_with(
      "- {name: softmax, inputs: {x: n}, attrs: {how: 'a: b'}, formula: 'return 2 * ops.softmax(x)'}",
      "{name: a, op: softmax, dtype: f32, inputs: {x: {shape: [3]}}, attrs: {how: 'null'}}")[0];
  for (const Case& each : {problem, parse_suite(write_case(problem), "again.yaml")[0]}) {
    const Node& node = each.graph.nodes[0];
    EXPECT_FALSE(node.op->is_stock);
    EXPECT_TRUE(node.op->callees.at(0)->is_stock);
    EXPECT_EQ(node.attrs.get<std::string>("how"), "null");
  }
}

TEST(OwnOperators, AreInTheHashByTheirMeaning) {
  const auto hash = [](const std::string& op, const std::string& callee) {
    return hash_of_suite(cases_with(
        "- {name: f, inputs: {x: n}, formula: return ops.g(x)}\n- {name: g, inputs: {x: n}, " + callee + "}",
        "{name: a, op: " + op + ", dtype: f32, inputs: {x: {shape: [3]}}}"));
  };
  EXPECT_EQ(hash("f", "formula: return 2 * x"), hash("f", "about: Twice, formula: 'return (2*x)  # Exact.'"));
  EXPECT_NE(hash("f", "formula: return 2 * x"), hash("f", "formula: return 3 * x"));
  EXPECT_EQ(hash("softmax", "formula: return 2 * x"), hash("softmax", "formula: return 3 * x"));
}

TEST(DerivedSuite, MovesAnEdgeToTheNearestValidSize) {
  const std::string tied =
      "- {name: f, inputs: {x: 'c', w: 'h d'}, require: [c == h * d, d % 8 == 0], assume: [h > 0], formula: "
      "return x}";
  const std::vector<std::string> sizes = derived_labels(tied, "sizes");
  EXPECT_THAT(sizes, IsSupersetOf({"h=1", "h=257", "c=0", "d=64", "d=1032"}));
  EXPECT_THAT(sizes, Not(Contains("h=0")));
}

TEST(DerivedSuite, TriesEachChoiceAndEachSideOfACondition) {
  const std::string options =
      "- {name: f, inputs: {x: 'm n', b: {shape: '#m n', optional: true}}, attrs: {p: 0.5, how: up, flip: "
      "false},\n"
      "   require: [0 <= p < 1, 'how in (\"up\", \"down\")'], formula: return x * (1 - p)}";
  EXPECT_THAT(derived_labels(options, "options"),
              IsSupersetOf({"b.given=false", "p=0", "how=down", "flip=true"}));
  EXPECT_THAT(derived_labels(options, "broadcasts"), Contains("b=1x40"));
  EXPECT_THAT(derived_labels(options, "invalid"),
              IsSupersetOf({"p=1", "p=-0.5", "how=unknown", "b=5x41", "x=5x40x2"}));
}

TEST(DerivedSuite, GivesAnyBitsOnlyToAnOperatorThatComputesNothing) {
  const auto plain_fill = [](const std::string& formula) {
    return cases_with("- {name: f, inputs: {x: '64', y: '64'}, formula: 'return " + formula + "'}")[0]
        .inputs[0]
        .fill.kind;
  };
  EXPECT_EQ(plain_fill("concatenate((y, x))"), Fill::Kind::bits);
  EXPECT_EQ(plain_fill("where(x > y, x, y)"), Fill::Kind::normal);
  EXPECT_EQ(plain_fill("log(x) * y"), Fill::Kind::uniform);
}

TEST(DerivedSuite, KeepsToRangesAndLoadsAgain) {
  const std::vector<Case> cases = cases_with(
      "- {name: f, inputs: {p: {shape: 'v', range: [0.1, 1]}, at: {shape: 't', dtype: s32, range: [0, v]}},\n"
      "   formula: 'return take(log(p), at, axis=0)'}");
  for (const Case& problem : cases) {
    if (problem.inference.refusal || problem.inputs[1].desc.count() == 0) continue;
    EXPECT_GE(problem.inputs[0].fill.first, 0.1) << problem.id;
    EXPECT_LT(problem.inputs[0].fill.second, 1) << problem.id;
    EXPECT_EQ(problem.inputs[1].fill.second, problem.inputs[0].desc.count()) << problem.id;
  }
  EXPECT_GT(cases.size(), 50);
  EXPECT_EQ(hash_of_suite(parse_suite(write_cases(cases), "again.yaml")), hash_of_suite(cases));
}

}  // namespace
}  // namespace conform
