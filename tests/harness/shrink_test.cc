// The shrinker against faults that are predicates on the case. tests/cli/test_shrink.py has real backends.
#include "harness/search/shrink/shrink.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "harness/run/node_by_node.h"
#include "harness/search/fuzz/generate.h"
#include "harness/search/fuzz/triage.h"
#include "harness/search/shrink/search.h"
#include "harness/search/shrink/symptom.h"
#include "harness/suite/load/load_suite.h"
#include "harness/suite/stock_operators.h"
#include "harness/suite/write_case.h"
#include "harness/suite/write_tensor.h"
#include "harness/system/errors.h"

namespace conform {
namespace {

using Fault = std::function<bool(const Case&)>;

constexpr double kUnhurried = 1e9;

Case case_of(const std::string& keys) {
  return parse_suite("version: 1\ncases:\n- {name: n, dtype: f16, " + keys + "}", "f.yaml").at(0);
}

Result mismatch(const std::string& cause_id = "") {
  return {{}, {.status = Status::fail, .kind = FailureKind::mismatch, .cause_id = cause_id}};
}

// Loads and is the same: the reader's checks hold the edits to the rules of a case file.
void expect_loadable(const Case& problem) {
  const std::string text = write_case(problem);
  const Case loaded = parse_suite(text, "f.yaml").at(0);
  ASSERT_EQ(write_case(loaded), text);
  ASSERT_EQ(element_total(loaded), element_total(problem)) << text;
}

Case shrunk_under(const Case& problem, const Fault& fault) {
  EXPECT_TRUE(fault(problem));
  const Tester test = [&](const Case& candidate, TestMode /*mode*/) {
    return fault(candidate) ? mismatch() : Result{};
  };
  Case shrunk = shrink(problem, mismatch(), test, {.seconds = kUnhurried}).problem;
  EXPECT_TRUE(fault(shrunk));
  expect_loadable(shrunk);
  return shrunk;
}

// Whether an operator's operand has this property.
bool has_operand(const Case& problem, std::string_view op, size_t index,
                 const std::function<bool(const TensorDesc&)>& test) {
  return std::ranges::any_of(problem.graph.nodes, [&](const Node& node) {
    if (node.op->name != op || index >= node.inputs.size()) return false;
    const std::optional<ValueId>& input = node.inputs[index];
    return input && test(problem.inference.values[*input].desc);
  });
}

TEST(Shrink, KeepsAStorageOnlyIfTheFaultNeedsIt) {
  const Case problem = case_of(
      "op: attention, inputs: {q: {shape: [1, 2, 9, 8], storage: s}, k: {shape: [1, 2, 9, 8], storage: s, "
      "offset: 3},"
      " v: {shape: [1, 2, 9, 8], storage: s, offset: 200}}");
  const auto shares = [](const Case& candidate) {
    expect_loadable(candidate);
    return !candidate.inputs[1].storage.empty() && !candidate.inputs[2].storage.empty();
  };
  const Case kept = shrunk_under(problem, shares);
  EXPECT_EQ(kept.inputs[0].storage, "");
  EXPECT_EQ(element_total(kept), 4);
  for (const TensorSpec& input : shrunk_under(problem, [](const Case&) { return true; }).inputs)
    EXPECT_EQ(input.storage, "");
}

TEST(Shrink, ShrinksAnEarlierCallAlongOrDropsIt) {
  const Case problem = case_of(
      "op: matmul, inputs: {a: {shape: [33, 40]}, b: {shape: [40, 56]}},"
      " after: {inputs: {b: {shape: [40, 56], view: transposed}}}");
  const auto reuses_strides = [](const Case& candidate) {
    expect_loadable(candidate);
    if (!candidate.after) return false;
    const auto has_same_key = [](const TensorSpec& a, const TensorSpec& b) {
      return a.desc.shape == b.desc.shape && a.desc.dtype == b.desc.dtype;
    };
    return std::ranges::equal(candidate.inputs, candidate.after->inputs, has_same_key) &&
           !ElementMap(candidate.after->inputs[1].desc).is_contiguous();
  };
  const Case kept = shrunk_under(problem, reuses_strides);
  EXPECT_EQ(kept.inputs[1].desc, make_desc(DType::f32, {2, 2}));
  EXPECT_EQ(shrunk_under(problem, [](const Case&) { return true; }).after, nullptr);
}

struct LongAxis {
  const char* op;
  size_t operand;
  size_t from_end;  // The axis.
  Features needs;   // What else the fault needs.
  int64_t minimum;  // Elements in all tensors of the smallest failing case.
  const char* keys;
};

TEST(Shrink, ComesWithinTwiceTheMinimumOfAFaultPastAThousand) {
  const std::vector<LongAxis> faults = {
      {"matmul",
       0,
       1,
       {},
       2003,
       "op: matmul, attrs: {broadcast: group}, inputs: {a: {shape: [2, 6, 33, 4099]}, b: {shape: [2, 3, "
       "4099, 17], view: transposed}}"},
      {"matmul",
       0,
       3,
       {"matmul.broadcast is group"},
       2003,
       "op: matmul, attrs: {broadcast: group}, inputs: {a: {shape: [3000, 3, 4]}, b: {shape: [1500, 4, 5]}}"},
      {"attention",
       1,
       2,
       {"attention.mask"},
       2005,
       "op: attention, inputs: {q: {shape: [2, 8, 3000, 16]}, k: {shape: [2, 2, 3000, 16]}, v: {shape: [2, "
       "2, 3000, 16]}, mask: {shape: [2, 1, 3000, 3000]}}"},
      {"attention",
       1,
       3,
       {},
       4004,
       "op: attention, inputs: {q: {shape: [2, 6000, 3, 8]}, k: {shape: [2, 2000, 5, 8]}, v: {shape: [2, "
       "2000, 5, 8]}}"},
      {"weight_norm",
       1,
       1,
       {},
       3003,
       "op: weight_norm, attrs: {dim: 1}, inputs: {v: {shape: [7, 5000, 3], view: padded}, g: {shape: "
       "[5000]}}"},
      {"int8_gemm",
       1,
       2,
       {"int8_gemm.bias", "int8_gemm.b is col32"},
       3004,
       "op: int8_gemm, attrs: {out_dtype: s8, out_ld: 5000}, inputs: {a: {shape: [70, 96], dtype: u8}, b: "
       "{shape: [4100, 96], dtype: s8, layout: col32}, bias: {shape: [4100], dtype: s32}, scale: {shape: "
       "[4100], dtype: f32}}"},
      {"pixel_shuffle",
       0,
       3,
       {},
       2002,
       "op: pixel_shuffle, attrs: {factor: 3}, inputs: {x: {shape: [2, 9000, 5, 7]}}"},
      {"split",
       0,
       1,
       {},
       2002,
       "op: split, attrs: {dim: 1, sizes: [900, 0, 950, 800, 999, 700]}, inputs: {x: {shape: [9, 4349]}}"},
      {"split", 0, 1, {}, 2002, "op: split, attrs: {dim: 1, size: 64}, inputs: {x: {shape: [9, 4349]}}"},
      {"cat",
       1,
       1,
       {},
       4004,
       "op: cat, inputs: {a: {shape: [3, 5000]}, b: {shape: [4, 5000]}, c: {shape: [5, 5000]}}"},
      {"reshape",
       0,
       1,
       {},
       2002,
       "op: reshape, attrs: {shape: [35, 64, 128]}, inputs: {x: {shape: [70, 4096]}}"},
      {"permute",
       0,
       1,
       {},
       2002,
       "op: permute, attrs: {dims: [2, -1, 0, 1]}, inputs: {x: {shape: [3, 4, 5, 4000]}}"},
      {"unpack",
       0,
       1,
       {"unpack.layout is col32_2r_4r4"},
       1025,
       "op: unpack, attrs: {layout: col32_2r_4r4, shape: [70, 100]}, inputs: {x: {shape: [12288]}}"},
      {"softmax",
       0,
       1,
       {},
       2002,
       "inputs: {q: {shape: [2, 6, 9, 8]}, k: {shape: [2, 2, 3000, 8]}, v: {shape: [2, 2, 3000, 8]}}, "
       "outputs: [y], graph: ["
       "{name: s, op: matmul, inputs: [q, k], outputs: [s], attrs: {broadcast: group, transpose_b: true}}, "
       "{name: p, op: softmax, inputs: [s], outputs: [p]},"
       "{name: y, op: matmul, inputs: [p, v], outputs: [y], attrs: {broadcast: group}}]"},
  };
  for (const LongAxis& fault : faults) {
    const Case shrunk = shrunk_under(case_of(fault.keys), [&](const Case& problem) {
      return std::ranges::includes(features_of(problem), fault.needs) &&
             has_operand(problem, fault.op, fault.operand, [&](const TensorDesc& x) {
               return x.rank() >= fault.from_end && x.shape[x.rank() - fault.from_end] > 1000;
             });
    });
    EXPECT_LE(element_total(shrunk), 2 * fault.minimum) << write_case(shrunk);
    EXPECT_FALSE(shrunk.is_graph);
  }
}

TEST(Shrink, RoundsAnExtentToWhatAFactorAllows) {
  const Case shrunk = shrunk_under(
      case_of("op: pixel_shuffle, attrs: {factor: 3}, inputs: {x: {shape: [2, 9000, 5, 7]}}"),
      [](const Case& problem) {
        const Shape& x = problem.inputs[0].desc.shape;
        return problem.graph.nodes[0].attrs.get<int64_t>("factor") == 3 && x[x.size() - 3] > 1000;
      });
  EXPECT_EQ(shrunk.inputs[0].desc.shape, (Shape{1008, 1, 1}));
}

TEST(Shrink, KeepsTheNodesThatAFusionFaultNeeds) {
  const Case start =
      case_of(R"(inputs: {x: {shape: [40, 3000]}, w: {shape: [3000, 9]}}, outputs: [y, c], graph: [
      {name: twice, op: add, inputs: [x, x], outputs: [t]},
      {name: cut, op: split, inputs: [t], outputs: [a, b, c], attrs: {dim: 1, sizes: [700, 1500, 800]}},
      {name: join, op: cat, inputs: [c, b, a], outputs: [j], attrs: {dim: 1}},
      {name: product, op: matmul, inputs: [j, w], outputs: [y]}])");
  const Case shrunk = shrunk_under(start, [](const Case& problem) {
    const std::vector<Node>& nodes = problem.graph.nodes;
    const auto cut = std::ranges::find(nodes, "cut", &Node::name);
    const auto join = std::ranges::find(nodes, "join", &Node::name);
    return cut != nodes.end() && join != nodes.end() && join->inputs.size() > 1 &&
           join->inputs[0] > join->inputs[1] && join->inputs[1] >= cut->outputs[0];
  });
  EXPECT_EQ(shrunk.graph.nodes.size(), 2U);
  EXPECT_EQ(element_total(shrunk), 6) << write_case(shrunk);
}

TEST(Shrink, KeepsOnlyTheStridesAndOffsetThatMatter) {
  const Case shrunk = shrunk_under(case_of("op: add, inputs: {a: {shape: [9, 50], view: stepped, offset: 3}, "
                                           "b: {shape: [9, 50], strides: [5000, 1], offset: 33}}"),
                                   [](const Case& problem) {
                                     const TensorSpec& b = problem.inputs[1];
                                     return b.offset % 2 == 1 && b.desc.rank() == 2 && b.desc.shape[0] > 1 &&
                                            b.desc.strides[0] >= 300;
                                   });
  EXPECT_EQ(yaml_tensor(shrunk.inputs[0], DType::f32), "{shape: [], values: 1}");
  EXPECT_EQ(yaml_tensor(shrunk.inputs[1], DType::f32),
            "{shape: [2, 1], strides: [300, 1], offset: 1, values: [[1], [1]]}");
}

TEST(Shrink, HoldsToTheKindAndTheCause) {
  const Tester test = [](const Case& problem, TestMode /*mode*/) {
    const int64_t count = problem.inputs[0].desc.count();
    return count >= 50   ? mismatch("wanted")
           : count >= 10 ? mismatch("other")
                         : Result{{}, {.status = Status::fail, .kind = FailureKind::crash}};
  };
  const Case start = case_of("op: softmax, inputs: {x: {shape: [900]}}");
  EXPECT_EQ(shrink(start, mismatch("wanted"), test, {.seconds = kUnhurried}).problem.inputs[0].desc.count(),
            50);
  EXPECT_EQ(shrink(start, mismatch(), test, {.seconds = kUnhurried}).problem.inputs[0].desc.count(), 10);
}

TEST(Shrink, IsHeldByANamedCauseAndNotByAPattern) {
  const auto keeps = [](const char* found, const char* wanted) {
    return shows({}, mismatch(found), symptom_of({}, mismatch(wanted)));
  };
  EXPECT_TRUE(keeps("pattern/zeros", "pattern/range"));
  EXPECT_TRUE(keeps("op/b", "op/a|op/b"));
  EXPECT_FALSE(keeps("op/a|op/b", "op/b"));
  EXPECT_FALSE(keeps("pattern/zeros", "op/b"));
}

TEST(Shrink, TellsRejectionsApartByTheirWordsAlone) {
  const Case graph = case_of(
      "inputs: {x: {shape: [3]}}, outputs: [y], graph: [{name: n1, op: cat, inputs: [x], outputs: [y]}]");
  const auto rejected = [&](const std::string& message, const std::string& node = "") {
    Result result = mismatch();
    result.kind = FailureKind::rejected_valid;
    result.message = message;
    result.node = node;
    return symptom_of(graph, result);
  };
  EXPECT_EQ(rejected("no f16 [2, 30] for 'q'\ntrace"),
            rejected(node_prefix(graph.graph.nodes[0]) + "no f32 [1] for 'k'", "n1"));
  EXPECT_NE(rejected("too wide"), rejected("too narrow"));
}

TEST(Shrink, KeepsTheBestSoFarWhenStopped) {
  const Case start = case_of("op: softmax, inputs: {x: {shape: [900, 900]}}");
  int calls = 0;
  const Tester test = [&](const Case&, TestMode /*mode*/) {
    return ++calls > 1 ? throw Interrupted() : mismatch();
  };
  const Shrunk interrupted = shrink(start, mismatch(), test, {.seconds = kUnhurried});
  EXPECT_TRUE(interrupted.end == Shrunk::End::interrupted);
  EXPECT_EQ(interrupted.problem.inputs[0].desc.count(), 900);
  const Shrunk hurried = shrink(start, mismatch(), test, {.seconds = 0});
  EXPECT_TRUE(hurried.end == Shrunk::End::out_of_time && hurried.runs == 0);
}

TEST(Shrink, KeepsAnInvalidCasePlainlyInvalid) {
  const Case start =
      case_of("op: weight_norm, inputs: {v: {shape: [4, 6]}, g: {shape: [5, 1]}}, expect: {error: true}");
  const Case shrunk = shrunk_under(start, [](const Case&) { return true; });
  EXPECT_EQ(shrunk.inputs[0].desc.shape, (Shape{2, 1}));
  EXPECT_EQ(shrunk.inputs[1].desc.shape, (Shape{1, 1}));
}

TEST(Shrink, LeavesTheShapesOfAPlanAlone) {
  const Case start = case_of(
      "inputs: {x: {shape: [3, 50]}}, outputs: [y], expect: {plan: {kept: [j]}}, graph: [{name: j, op: cat, "
      "inputs: [x, x], outputs: [y]}]");
  Result failure{{}, {.status = Status::fail, .kind = FailureKind::plan}};
  const Case shrunk =
      shrink(start, failure, [&](const Case&, TestMode) { return failure; }, {.seconds = kUnhurried}).problem;
  EXPECT_TRUE(shrunk.plan && element_total(shrunk) == element_total(start));
  EXPECT_FALSE(shrunk_under(start, [](const Case&) { return true; }).plan);
}

// The fault is arbitrary, so that the search wanders.
TEST(Shrink, OffersOnlyCasesThatLoadAndAreAsValidAsTheFirst) {
  const ProblemGenerator generator({}, 1, true);
  for (int64_t index = 0; index < 120 && !HasFailure(); ++index) {
    const Case start = generator.problem(index);
    if (element_total(start) > 20'000) continue;
    uint32_t offered = 0;
    const Tester test = [&](const Case& candidate, TestMode mode) {
      const bool is_long = std::ranges::any_of(
          candidate.inputs, [](const TensorSpec& in) { return in.literal && in.desc.count() > 200; });
      if (!is_long) expect_loadable(candidate);
      EXPECT_EQ(candidate.inference.refusal.has_value(), start.inference.refusal.has_value());
      EXPECT_TRUE(has_empty_tensor(start) || !has_empty_tensor(candidate));
      return mode.is_fresh || ++offered % 3 == 0 ? mismatch() : Result{};
    };
    shrink(start, mismatch(), test, {.seconds = kUnhurried});
  }
}

std::set<std::string> kinds_drawn(const std::string& op, const std::set<std::string>& wanted, int64_t least) {
  const ProblemGenerator generator({op}, 2, false);
  std::set<std::string> kinds;
  const auto has_all = [&] { return std::ranges::includes(kinds, wanted); };
  for (int64_t index = 0; index < least || (index < 1000 && !has_all()); ++index) {
    const Case problem = generator.problem(index);
    expect_loadable(problem);
    kinds.insert(problem.inference.refusal ? "invalid" : has_empty_tensor(problem) ? "empty" : "valid");
    if (problem.inputs[0].desc.layout == Layout::strided) kinds.insert("strided");
    if (problem.inputs[0].offset != 0) kinds.insert("offset");
  }
  return kinds;
}

TEST(RandomProblems, AreOfEveryKindThatTheirOperatorAllows) {
  const std::set<std::string> all = {"empty", "invalid", "offset", "strided", "valid"};
  EXPECT_EQ(kinds_drawn("graph", all, 50), all);
  for (const std::string_view name : stock_operator_names()) {
    const Operator& op = *find_operator(name);
    // The later operators share one generator, and each of its draws takes a search.
    const std::set<std::string> wanted =
        op.needs_no_listing || name == "rms_norm" ? all : std::set<std::string>{"valid"};
    EXPECT_THAT(kinds_drawn(op.name, wanted, op.needs_no_listing ? 50 : 2), testing::IsSupersetOf(wanted))
        << op.name;
  }
}

TEST(RandomProblems, DependOnTheirNamesAlone) {
  ProblemGenerator all({}, 3, false);
  all.keep_listed({"rope"});
  const ProblemGenerator some({"graph", "matmul"}, 3, false);
  std::map<std::string, std::string> texts;
  for (int64_t index = 0; index < 15 * std::ssize(first_release_operator_names()); ++index) {
    const Case problem = all.problem(index);
    EXPECT_TRUE(texts.emplace(problem.id, write_case(problem)).second);
  }
  for (int64_t index = 0; index < 40; ++index)
    EXPECT_EQ(write_case(some.problem(index)), texts[some.problem(index).id]);
  EXPECT_NE(describe(ProblemGenerator({}, 4, false).problem(0)), describe(all.problem(0)));
}

}  // namespace
}  // namespace conform
