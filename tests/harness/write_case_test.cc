#include "harness/suite/write_case.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <set>

#include "harness/formats/npy.h"
#include "harness/gate/fingerprint.h"
#include "harness/suite/inputs/generate.h"
#include "harness/suite/load/load_suite.h"
#include "harness/system/files.h"

namespace conform {
namespace {

std::vector<std::byte> elements_of(const TensorSpec& spec, const Case& problem) {
  std::vector<std::byte> bytes(static_cast<size_t>(storage_count(spec.desc) * size_of(spec.desc.dtype)));
  generate_elements(spec, stream_key(7, problem.stream), bytes.data());
  return bytes;
}

void expect_same_inputs(const Case& a, const Case& b) {
  ASSERT_EQ(a.inputs.size(), b.inputs.size());
  for (size_t i = 0; i < a.inputs.size(); ++i) {
    const TensorSpec& x = a.inputs[i];
    const TensorSpec& y = b.inputs[i];
    ASSERT_TRUE(x.name == y.name && x.desc == y.desc && x.offset == y.offset && x.storage == y.storage);
    if (storage_count(x.desc) > 1 << 14) continue;
    EXPECT_TRUE(elements_of(x, a) == elements_of(y, b)) << x.name;
  }
}

// A file may list nodes in any order, which changes the values' numbers.
template <class Ids>
std::vector<std::string> names_in(const Case& problem, const Ids& ids) {
  std::vector<std::string> names;
  for (const std::optional<ValueId> id : ids) names.push_back(id ? problem.graph.value_names[*id] : "");
  return names;
}

void expect_same_call(const Case& a, const Case& b) {
  expect_same_inputs(a, b);
  EXPECT_TRUE(a.dtype == b.dtype && a.is_graph == b.is_graph);
  EXPECT_EQ(a.inference.refusal.value_or(Refusal{}).reason, b.inference.refusal.value_or(Refusal{}).reason);
  ASSERT_EQ(a.graph.nodes.size(), b.graph.nodes.size());
  for (size_t i = 0; i < a.graph.nodes.size(); ++i) {
    const Node& x = a.graph.nodes[i];
    const Node& y = b.graph.nodes[i];
    EXPECT_TRUE(x.op == y.op && x.attrs.values == y.attrs.values && x.in_place == y.in_place);
    EXPECT_EQ(names_in(a, x.inputs), names_in(b, y.inputs));
    EXPECT_EQ(names_in(a, x.outputs), names_in(b, y.outputs));
  }
  EXPECT_EQ(names_in(a, a.graph.outputs), names_in(b, b.graph.outputs));
}

void expect_round_trip(const Case& a) {
  const std::string text = write_case(a);
  SCOPED_TRACE(text);
  const Case b = parse_suite(text, "elsewhere/written.yaml").at(0);
  expect_same_call(a, b);
  EXPECT_TRUE(a.id == b.id && a.about == b.about && a.tags == b.tags && a.tier == b.tier &&
              a.tolerance == b.tolerance);
  ASSERT_EQ(a.after == nullptr, b.after == nullptr);
  if (a.after) {
    // Its inputs are seeded by the case's stream.
    Case earlier = *a.after;
    earlier.stream = b.after->stream;
    expect_same_call(earlier, *b.after);
  }
  const PlanExpectation x = a.plan.value_or(PlanExpectation{});
  const PlanExpectation y = b.plan.value_or(PlanExpectation{});
  EXPECT_TRUE(x.eliminated == y.eliminated && x.kept == y.kept && x.needs == y.needs);
  EXPECT_EQ(a.known_outputs.size(), b.known_outputs.size());
  EXPECT_EQ(write_case(b), text);
}

Case loaded_case(const std::string& entry) {
  return parse_suite("version: 1\ncases:\n- " + entry, "f.yaml").at(0);
}

TEST(WriteCase, RoundTripsTheStockSuite) {
  // The selection decides only which variations are made.
  const std::vector<Case> cases =
      load_suite({CONFORM_TEST_DATA "/../../cases"}, {.filters = {"add/typical"}});
  ASSERT_GT(cases.size(), 1000U);
  for (const Case& problem : cases) {
    expect_round_trip(problem);
    if (HasFailure()) break;
  }
}

TEST(WriteCase, LeavesOutWhatIsAssumed) {
  EXPECT_EQ(
      write_case(loaded_case("{name: n, op: weight_norm, dtype: [f16], attrs: {dim: all, g_rule: per_slice},"
                             " inputs: {v: {shape: [2, 3], view: transposed, fill: {exact: 9}},"
                             " g: {shape: [1], values: [0.1]}}}")),
      R"(version: 1
cases:
  - name: n@dtype=f16
    op: weight_norm
    dtype: f16
    inputs:
      v: {shape: [2, 3], strides: [1, 2], fill: {exact: 9}}
      g: {shape: [1], values: [0.1]}
    attrs: {dim: all}
)");
}

TEST(WriteCase, KeepsAwkwardTextAndNumbers) {
  expect_round_trip(
      loaded_case(R"({name: "a: \"b\" #c\\", about: "two\nlines\t\e é", tags: ["null", "1", "x, y", " "],
      stream: "~", dtype: bf16, tolerance: {rtol: 1e-20},
      inputs: {"*x": {shape: [7], values: [-0.0, .nan, -.inf, 1e-40, 3.38e38, 1000001, 0.333]},
               "no": {shape: [5], overwrite: [{at: [[-9, 2]], fill: tiny}, {at: [[4, 1]], fill: bits}]}},
      graph: [{name: "{", op: cat, inputs: ["*x", "no"], outputs: ["- y"]}], outputs: ["- y"]})"));
  expect_round_trip(loaded_case("{name: \"\xff\", op: cat, inputs: {}, expect: {error: true}}"));
}

TEST(WriteCase, KeepsWideNumbersIndexFillsAndOutputsInPlace) {
  expect_round_trip(loaded_case(R"({name: n, op: cat, dtype: s64, inputs: {
      a: {shape: [2], values: [9007199254740993, -9223372036854775808]}, b: {shape: [9], fill: special},
      c: {shape: [9], fill: {range: [9007199254740993, 9007199254740997]}}, d: {shape: [9], fill: permutation},
      e: {shape: [9], fill: {permutation: [3, 40]}}, f: {shape: [9], fill: {offsets: [0, 70]}}}})"));
  expect_round_trip(loaded_case(R"({name: n, op: add, dtype: f64, in_place: {0: b}, inputs: {
      a: {shape: [2], values: [1.0000000000000002, 5e-324]}, b: {shape: [2], fill: {normal: [0, 1e300]}}}})"));
}

TEST(WriteCase, KeepsStorageAndWhatAnEarlierCallChanges) {
  const auto with = [](const std::string& after) {
    return loaded_case(
        R"({name: n, op: cat, dtype: f32, attrs: {dim: 1}, inputs: {a: {shape: [2, 2], storage: s},
        b: {shape: [2, 2], storage: s, offset: 1}, c: {shape: [2, 2]}}, after: )" +
        after + "}");
  };
  std::set<std::string> hashes = {hash_of_suite({with("null")})};
  for (const char* after :
       {"{}", "{dtype: f16}", "{attrs: {dim: null}}", "{inputs: {c: null}}", "{inputs: {d: {shape: [2, 5]}}}",
        "{inputs: {a: {shape: [2, 2]}, b: {shape: [2, 2], offset: 1}}}",
        "{inputs: {c: {shape: [2, 2]}, a: {shape: [2, 2]}, b: {shape: [2, 2]}}}",
        "{op: add, inputs: {a: &x {shape: [2]}, b: *x, c: null}, attrs: {dim: null}, in_place: {0: a}}",
        "{graph: [{name: n, op: cat, inputs: [c, a, b], outputs: [y]}], outputs: [y]}"}) {
    const Case problem = with(after);
    ASSERT_NE(problem.after, nullptr);
    expect_round_trip(problem);
    Case reversed = *problem.after;
    reversed.id = reversed.stream = "reversed";
    reversed.after = std::make_shared<Case>(with("null"));
    expect_round_trip(reversed);
    EXPECT_TRUE(hashes.insert(hash_of_suite({problem})).second) << after;
  }
  EXPECT_EQ(size_of(with("null")).span, (5 + 4 + 12) * 4);
  EXPECT_EQ(size_of(with("{}")).span, 2 * (5 + 4 + 12) * 4);
}

TEST(WriteCase, NamesAFileOnlyIfValuesCannotSpellIt) {
  const std::string path = testing::TempDir() + "conform write case.npy";
  for (const auto& [count, first_bits, is_named] :
       {std::tuple{3, 0x3c00, false}, {3, 0x7e01, true}, {2000, 0x3c00, true}}) {
    const NewTensor tensor(make_desc(DType::f16, {count}));
    *reinterpret_cast<uint16_t*>(tensor.data) = static_cast<uint16_t>(first_bits);
    write_file(path, encode_npy(tensor.view));
    const Case problem = loaded_case("{name: n, op: cat, inputs: {x: {file: " + path + "}}}");
    EXPECT_EQ(write_case(problem).find("file:") != std::string::npos, is_named);
    expect_same_inputs(problem, parse_suite(write_case(problem), "elsewhere/f.yaml").at(0));
  }
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace conform
