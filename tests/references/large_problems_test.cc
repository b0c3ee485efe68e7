// What only large problems reach: attention's flat bound, products in f32, and work shared between threads.
#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <map>
#include <mutex>

#include "references/operators/attention/flat_rows.h"
#include "references/primitives/box_product.h"
#include "references/primitives/elements.h"
#include "references/tensor/parallel.h"
#include "tests/references/each_target.h"
#include "tests/references/evaluated.h"

namespace conform {
namespace {

// The rows that FlatRows takes, beside the full form of a problem too small to be given to it.
template <class Real>
struct Flat {
  explicit Flat(const Case& problem, const Evaluated& full) : rows(full) {
    std::ranges::fill(rows.outputs[0].bounds, -1.0);
    std::vector<const Operand*> inputs(4);
    for (size_t i = 0; i < full.inputs.size(); ++i) inputs[i] = &full.inputs[i];
    const AttentionProblem extents =
        attention_problem(inputs[0]->view.desc.shape, inputs[1]->view.desc.shape, inputs[2]->view.desc.shape,
                          problem.graph.nodes[0].attrs);
    const Precision precision = Tolerance().precision(problem.dtype);
    const AttentionSources sources(extents, inputs, precision);
    EXPECT_TRUE(suits_flat_rows(extents, sources, precision));
    FlatRows<Real> flat(extents, sources, precision);
    for (int64_t block = 0; block < flat_blocks_of(extents); ++block) {
      for (const QueryRange& range : flat.run(block, rows))
        left += (range.end - range.begin) * extents.value_depth;
    }
    const Exact& own = rows.outputs[0];
    if (sizeof(Real) == sizeof(double)) expect_close(own.values, full.outputs[0].values);
    for (size_t i = 0; i < own.bounds.size(); ++i) {
      const double off =
          sizeof(Real) == sizeof(float) ? std::abs(own.values[i] - full.outputs[0].values[i]) : 0;
      if (own.bounds[i] != -1) ratios.push_back((own.bounds[i] - off) / full.outputs[0].bounds[i]);
    }
    std::ranges::sort(ratios);
    EXPECT_EQ(std::ssize(ratios) + left, std::ssize(full.outputs[0].bounds));
  }

  Evaluated rows;
  std::vector<double> ratios;  // Of its bounds, less its own error, to the full ones. Rising.
  int64_t left = 0;            // Elements.
};

constexpr const char* kFlatCases = R"(
- name: it
  op: attention
  dtype: [f16, bf16, f32]
  matrix:
    s: [{label: causal, q: 35, k: 530, causal: bottom_right, mask: null, scale: null},
        {label: bool, q: 5, k: 1024, causal: none, mask: {shape: [5, 1024], dtype: bool}, scale: -0.1},
        {label: added, q: 5, k: 777, causal: none, mask: {shape: [777], fill: {choice: [0, 0.5, -20, -60000]}}, scale: null}]
  inputs:
    q: {shape: [1, 4, $q, 64]}
    k: {shape: [1, 2, $k, 64], view: padded}
    v: {shape: [1, 2, $k, 19], fill: {normal: [0, 3]}}
    mask: $mask
  attrs: {causal: $causal, scale: $scale}
)";

template <class Real>
void expect_little_over(const Case& problem, const Evaluated& full) {
  const Flat<Real> flat(problem, full);
  ASSERT_GT(std::ssize(flat.ratios), 9 * flat.left);
  EXPECT_GE(flat.ratios.front(), 1);
  EXPECT_LE(flat.ratios[flat.ratios.size() / 2], 1.06);
  EXPECT_LE(flat.ratios.back(), 1.3);
}

TEST(FlatRows, BoundIsNeverUnderTheFullOneAndLittleOver) {
  for (const Case& problem : cases_of(kFlatCases)) {
    SCOPED_TRACE(problem.id);
    const Evaluated full(problem);
    on_each_target([&] {
      (problem.dtype == DType::f32 ? expect_little_over<double> : expect_little_over<float>)(problem, full);
    });
  }
}

TEST(FlatRows, LeaveWhatTheyCannotBoundTightly) {
  constexpr const char* kCases = R"(
- name: it
  op: attention
  dtype: f32
  matrix:
    s: [{label: peaked, q: 9, v: 1, mask: 0}, {label: tiny, q: 1, v: 1e-12, mask: 0}, {label: huge, q: 1, v: 1e12, mask: 0},
        {label: nan, q: 1, v: 1, mask: nan}, {label: inf, q: 1, v: 1, mask: inf}, {label: hidden, q: 1, v: 1, mask: -inf}]
  inputs:
    q: {shape: [1, 1, 3, 32], fill: {normal: [0, $q]}}
    k: {shape: [1, 1, 200, 32]}
    v: {shape: [1, 1, 200, 4], fill: {normal: [0, $v]}}
    mask: {shape: [200], fill: {choice: [$mask]}}
)";
  for (const Case& problem : cases_of(kCases))
    EXPECT_EQ(Flat<double>(problem, Evaluated(problem)).left, 12) << problem.id;
}

// The product of a case's two inputs with sums in f32, beside the same in f64.
struct ProductInF32 {
  explicit ProductInF32(const Case& problem) {
    const std::vector<Operand> inputs = problem_of(problem, 0, {}).operands();
    const auto product = [&](bool in_f32) {
      const Operand sums =
          primitive::LineProducts(inputs[0], default_precision(problem.dtype), in_f32).with(inputs[1]);
      return Exact{TensorReader(sums.view).all_values(),
                   TensorReader(primitive::error_or_zero(sums)).all_values()};
    };
    const Exact quick = product(true);
    const Exact full = product(false);
    for (size_t i = 0; i < full.values.size(); ++i) {
      ratios.push_back(quick.bounds[i] / full.bounds[i]);
      own_error = std::max(own_error, std::abs(quick.values[i] - full.values[i]) / quick.bounds[i]);
    }
    std::ranges::sort(ratios);
  }

  std::vector<double> ratios;  // Of the bounds, rising.
  double own_error = 0;        // The largest, as a share of its bound.
};

TEST(ProductsInF32, MoveTheBoundLittleAndUseLittleOfIt) {
  constexpr const char* kCases = R"(
- name: it
  op: matmul
  dtype: [f16, bf16]
  matrix:
    k: [256, 2100]
    fill: [{label: normal, of: {normal: [0, 1]}}, {label: positive, of: {uniform: [0, 1]}},
           {label: constant, of: {constant: 0.1}}, {label: few, of: {choice: [0, 0.3, -0.7]}}]
  inputs: {a: {shape: [40, $k], fill: $of}, b: {shape: [70, $k], fill: $of}}
  attrs: {transpose_b: true}
)";
  for (const Case& problem : cases_of(kCases)) {
    SCOPED_TRACE(problem.id);
    const ProductInF32 product(problem);
    EXPECT_TRUE(product.own_error > 0 || problem.dtype == DType::bf16);
    EXPECT_LT(product.own_error, 0.05);
    EXPECT_GT(product.ratios.front(), 0.95);
    EXPECT_LT(product.ratios[product.ratios.size() / 2], 1.35);
    EXPECT_LT(product.ratios.back(), 1.6);
  }
}

// The lines' norms would suggest a sum of squares that is a hundred times too small.
TEST(ProductsInF32, SumTheSquaresOfLinesWithOutliers) {
  const ProductInF32 product(cases_of(R"(
- name: it
  op: matmul
  dtype: f16
  inputs:
    a: &lines {shape: [40, 512], overwrite: {at: [all, 7], fill: {normal: [0, 100]}}}
    b: *lines
  attrs: {transpose_b: true}
)")[0]);
  EXPECT_GE(product.ratios.front(), 1);
  EXPECT_LT(product.ratios.back(), 1.3);
}

TEST(ProductsInF32, StayExactWhereSparseLinesNeverMeet) {
  const std::vector<Case> cases = cases_of(R"(
- name: it
  op: matmul
  dtype: f16
  inputs:
    a: {shape: [256, 2048], fill: {uniform: [-1, 1]}, overwrite: {at: [all, [0, 1024]], fill: {constant: 0}}}
    b: {shape: [2048, 256], fill: {uniform: [-1, 1]}, overwrite: {at: [[1024, 2048]], fill: {constant: 0}}}
)");
  EXPECT_EQ(std::ranges::max(Evaluated(cases[0]).outputs[0].bounds), 0);
}

TEST(ProductsInF32, AreNotUsedWhereAFixedToleranceDropsTheBound) {
  const std::vector<Case> cases = cases_of(R"(
- name: it
  op: matmul
  dtype: f16
  matrix: {t: [{label: bound, of: null}, {label: fixed, of: {atol: 1e-5, rtol: 1e-3}}]}
  inputs: {a: {shape: [256, 2048]}, b: {shape: [2048, 256]}}
  tolerance: $of
)");
  const auto is_in_f32 = [](const Case& problem) {
    return std::ranges::all_of(Evaluated(problem).outputs[0].values,
                               [](double x) { return static_cast<float>(x) == x; });
  };
  EXPECT_TRUE(is_in_f32(cases[0]));
  EXPECT_FALSE(is_in_f32(cases[1]));
}

// A fixed tolerance keeps the sums in f64, where the windows that meet the padding do not go apart.
TEST(ProductsInF32, PutEachWindowOfAConvolutionInItsPlace) {
  Case problem = cases_of(R"(
- name: it
  op: conv
  dtype: f16
  inputs: {x: {shape: [2, 32, 61, 123]}, weight: {shape: [64, 32, 3, 3]}}
  attrs: {padding: [1, 2], stride: [2, 1]}
)")[0];
  const Exact quick = Evaluated(problem).outputs[0];
  problem.tolerance = {.atol = 1, .rtol = 0};
  const Exact full = Evaluated(problem).outputs[0];
  ASSERT_NE(quick.values, full.values);
  for (size_t i = 0; i < full.values.size(); ++i) {
    ASSERT_NEAR(quick.values[i], full.values[i], 0.08 * quick.bounds[i]) << i;
    ASSERT_GT(quick.bounds[i], 0.9 * full.bounds[i]) << i;
    ASSERT_LT(quick.bounds[i], 2 * full.bounds[i]) << i;
  }
}

// f32 inputs have the quick form, and the same with an error of zero has the full one.
TEST(Products, HaveAboutTheFullBoundInEveryRow) {
  constexpr const char* kCases = R"(
- name: it
  op: matmul
  dtype: f32
  matrix:
    s: [{label: short, k: 3, half: 1, b: {normal: [0, 1]}}, {label: long, k: 700, half: 699, b: {normal: [0, 1]}},
        {label: cancelling, k: 1024, half: 512, b: {uniform: [1, 2]}}]
  inputs:
    a: {shape: [110, $k], fill: {uniform: [1, 2]}, overwrite: {at: [all, [$half, $k]], fill: {uniform: [-2, -1]}}}
    b: {shape: [37, $k], fill: $b}
  attrs: {transpose_b: true}
)";
  for (const Case& problem : cases_of(kCases)) {
    const std::vector<Operand> inputs = problem_of(problem, 0, {}).operands();
    Operand computed = inputs[0];
    computed.error = NewTensor(make_desc(DType::f64, computed.view.desc.shape)).view;
    const auto product = [&](const Operand& a) {
      const Operand sums = primitive::LineProducts(a, default_precision(DType::f32)).with(inputs[1]);
      return Exact{TensorReader(sums.view).all_values(),
                   TensorReader(primitive::error_or_zero(sums)).all_values()};
    };
    const Exact quick = product(inputs[0]);
    const Exact full = product(computed);
    EXPECT_EQ(quick.values, full.values) << problem.id;
    for (size_t i = 0; i < full.bounds.size(); ++i)
      ASSERT_NEAR(quick.bounds[i], full.bounds[i], 1e-3 * full.bounds[i]) << problem.id << ", element " << i;
  }
}

// The last elementwise steps send short runs, which start and end within the rows of a block.
TEST(Reference, SendsEachElementOnceAndRowsTogether) {
  struct Sink : OutputSink {
    void bits(size_t /*output*/, int64_t /*first*/, int64_t /*count*/,
              const std::byte* /*elements*/) override {}
    void values(size_t /*output*/, int64_t first, std::span<const double> values,
                std::span<const double> /*bounds*/) override {
      const std::lock_guard lock(mutex);
      for (const double value : values) sent.emplace(first++, value);
    }
    void rows(size_t output, const OutputRows& where, std::span<const double> values,
              std::span<const double> bounds) override {
      if (std::ssize(values) > where.length) has_had_rows = true;
      OutputSink::rows(output, where, values, bounds);
    }

    std::mutex mutex;
    std::multimap<int64_t, double> sent;
    std::atomic<bool> has_had_rows = false;
  };
  const Case problem = cases_of(R"(
- name: it
  op: gemm
  dtype: f32
  inputs:
    a: {shape: [255, 512], fill: {constant: 0}, overwrite: {at: [all, 0], fill: {normal: [0, 1]}}}
    b: {shape: [512, 1101]}
    c: {shape: [255, 1101]}
  attrs: {alpha: 2, beta: 3}
)")[0];
  const Problem made = problem_of(problem, 0, {});
  const std::vector<Operand> inputs = made.operands();
  Sink sink;
  evaluate_graph(problem.graph, problem.inference, inputs, made.precision(), sink);
  const auto all = [&](size_t input) { return TensorReader(inputs[input].view).all_values(); };
  const std::vector<double> a = all(0), b = all(1), c = all(2);
  ASSERT_EQ(sink.sent.size(), c.size());
  for (size_t i = 0; const auto& [position, value] : sink.sent) {
    ASSERT_EQ(position, i);
    ASSERT_NEAR(value, 2 * a[i / 1101 * 512] * b[i % 1101] + 3 * c[i], 1e-12) << i;
    ++i;
  }
  EXPECT_TRUE(sink.has_had_rows);
}

TEST(Reference, ResultsDoNotDependOnTheNumberOfThreads) {
  constexpr const char* kCases = R"(
- {name: attention, op: attention, dtype: f16, attrs: {causal: top_left},
   inputs: {q: {shape: [1, 4, 1024, 32]}, k: {shape: [1, 2, 1024, 32]}, v: {shape: [1, 2, 1024, 4]}}}
- {name: matmul, op: matmul, dtype: f16, inputs: {a: {shape: [300, 270]}, b: {shape: [270, 300]}}}
- {name: in_f32, op: matmul, dtype: f16, inputs: {a: {shape: [600, 400]}, b: {shape: [400, 600]}}}
- {name: weight_norm, op: weight_norm, dtype: f32, inputs: {v: {shape: [200000, 3]}, g: {shape: [3]}}, attrs: {dim: 1}}
- {name: loss, op: cross_entropy, dtype: bf16, inputs: {logits: {shape: [3, 140000]}, target: {shape: [3], dtype: s64, fill: {range: [0, 9]}}}}
- {name: int8_gemm, op: int8_gemm, dtype: s8, inputs: {a: {shape: [500, 70]}, b: {shape: [500, 70]}}}
)";
  for (const Case& problem : cases_of(kCases)) {
    const Exact shared = Evaluated(problem).outputs[0];
    const auto one_thread = limit_threads(1);
    const Exact alone = Evaluated(problem).outputs[0];
    EXPECT_TRUE(shared.values == alone.values && shared.bounds == alone.bounds) << problem.id;
    EXPECT_EQ(std::ranges::count(alone.values, Evaluated::kUnsent), 0) << problem.id;
  }
}

}  // namespace
}  // namespace conform
