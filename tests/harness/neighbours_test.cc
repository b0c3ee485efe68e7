#include "harness/suite/derive/neighbours.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "harness/suite/load/load_suite.h"
#include "harness/suite/write_case.h"

namespace conform {
namespace {

using Lines = std::vector<std::string>;

std::vector<Neighbour> graphs_around_entry(const std::string& entry, const std::string& operators = "") {
  const std::string text = "version: 1\n" + operators + "\ncases: [{name: call, dtype: f32, " + entry + "}]";
  // A graph keeps its file's operators alive.
  return graphs_around(parse_suite(text, "call.yaml").at(0));
}

Lines changes_of(const std::vector<Neighbour>& neighbours) {
  Lines changes;
  for (const Neighbour& neighbour : neighbours) changes.push_back(neighbour.change);
  return changes;
}

TEST(Neighbours, SurroundACallAndLoadAgain) {
  const auto neighbours =
      graphs_around_entry("op: matmul, inputs: {a: {shape: [2, 3, 4]}, b: {shape: [4, 5]}}");
  ASSERT_EQ(changes_of(neighbours), (Lines{"a=transposed", "a=permuted", "b=transposed", "b=permuted",
                                           "a=times-scalar", "a=times-vector", "output=transposed",
                                           "output=permuted", "output=times-scalar-and-returned",
                                           "output=times-vector", "again=same", "again=other-b"}));
  EXPECT_EQ(describe(neighbours[1].problem),
            (Lines{"a: f32 [4, 2, 3], normal", "b: f32 [4, 5], normal",
                   "permute: permuted = permute(a, dims=[1, 2, 0])",
                   "call: output = matmul(permuted, b, transpose_b=false)"}));
  EXPECT_EQ(describe(neighbours.back().problem).back(),
            "again: output_2 = matmul(a, b_2, transpose_b=false)");
  for (const auto& [change, problem] : neighbours)
    EXPECT_EQ(describe(parse_suite(write_case(problem), "again.yaml").at(0)), describe(problem)) << change;
}

TEST(Neighbours, KeepAnOverwriteWhereTheCallSeesIt) {
  const auto neighbours = graphs_around_entry(
      "op: softmax, inputs: {x: {shape: [2, 3, 4], overwrite: {at: [1, all, 2], fill: {constant: 9}}}}");
  const Overwrite& box = neighbours.at(1).problem.inputs[0].overwrites.at(0);
  EXPECT_EQ(box.begin, (Shape{2, 1, 0}));
  EXPECT_EQ(box.end, (Shape{3, 2, 3}));
  EXPECT_EQ(std::ranges::count(neighbours, "x=times-scalar", &Neighbour::change), 0);
}

TEST(Neighbours, LeaveOutWhatCannotBeBuilt) {
  const std::string pair = "inputs: {a: {shape: [2, 3]}, b: {shape: [2, 3]}}";
  EXPECT_TRUE(graphs_around_entry("op: add, in_place: {0: a}, " + pair).empty());
  EXPECT_TRUE(graphs_around_entry("op: matmul, expect: {error: true}, " + pair).empty());
  EXPECT_EQ(changes_of(graphs_around_entry("op: int8_gemm, inputs: {a: {shape: [2, 4], dtype: s8}, "
                                           "b: {shape: [2, 4], dtype: s8, layout: col32}}")),
            Lines{"again=same"});
  const std::string own = "operators: [{name: permute, inputs: {scale: m n}, formula: return 2 * scale}]";
  EXPECT_EQ(changes_of(graphs_around_entry("op: permute, inputs: {scale: {shape: [2, 3]}}", own)),
            (Lines{"scale=times-scalar", "scale=times-vector", "output=times-scalar-and-returned",
                   "output=times-vector", "again=same", "again=other-scale"}));
}

}  // namespace
}  // namespace conform
