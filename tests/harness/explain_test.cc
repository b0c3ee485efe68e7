// Each likely mistake is made on purpose, and the explainer must tell it from all the others.
#include "harness/judge/explain/explain.h"

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <set>

#include "harness/judge/explain/hypotheses.h"
#include "harness/suite/case_inputs.h"
#include "harness/suite/load/load_suite.h"
#include "references/formula/evaluate_graph.h"

namespace conform {
namespace {

constexpr const char* kCases = R"(
version: 1
cases:
  - {name: gqa, op: attention, dtype: f32, attrs: {causal: bottom_right, scale: 0.3},
     inputs: {q: {shape: [2, 6, 7, 5]}, k: {shape: [2, 2, 5, 5], offset: 5}, v: {shape: [2, 2, 5, 3]},
              mask: {shape: [7, 5], dtype: bool}}}
  - {name: bias, op: attention, dtype: f16,
     inputs: {q: {shape: [1, 2, 3, 4]}, k: {shape: [1, 2, 9, 4], strides: [72, 4, 8, 1]}, v: {shape: [1, 2, 9, 4]},
              mask: {shape: [3, 9]}}}
  - {name: group, op: matmul, dtype: f32, attrs: {broadcast: group},
     inputs: {a: {shape: [2, 6, 3, 9]}, b: {shape: [1, 2, 9, 4]}}}
  - {name: norm, op: weight_norm, dtype: f32, attrs: {dim: 1},
     inputs: {v: {shape: [5, 5, 3], fill: {normal: [0, 0.001]}}, g: {shape: [5]}}}
  - {name: gain, op: weight_norm, dtype: bf16, attrs: {g_rule: broadcast}, inputs: {v: {shape: [6, 7]}, g: {shape: [6, 7]}}}
  - {name: sums, op: int8_gemm,
     inputs: {a: {shape: [5, 35], dtype: u8}, b: {shape: [9, 35], dtype: s8, layout: col32},
              a_zero_point: {shape: [5], dtype: s32, fill: {uniform: [-300, 300]}},
              b_zero_point: {shape: [], dtype: s32, values: [7]},
              bias: {shape: [9], dtype: s32, fill: {uniform: [0, 1000000000]}}}}
  - {name: quantised, op: int8_gemm, attrs: {out_dtype: s8, out_zero_point: 3},
     inputs: {a: {shape: [20, 3], dtype: s8, fill: {uniform: [-15, 15]}}, b: {shape: [20, 3], dtype: s8, fill: {uniform: [-15, 15]}},
              bias: {shape: [20], dtype: s32, fill: {uniform: [-50, 50]}},
              scale: {shape: [20], dtype: f32, fill: {choice: [0.5, 0.25, 1.5]}}}}
  - {name: shuffle, op: pixel_shuffle, dtype: f16, attrs: {factor: 2}, inputs: {x: {shape: [12, 2, 3]}}}
  - {name: unshuffle, op: pixel_unshuffle, dtype: s8, attrs: {factor: 2, order: dcr}, inputs: {x: {shape: [3, 4, 6]}}}
  - {name: pack, op: pack, dtype: s8, attrs: {layout: col32}, inputs: {x: {shape: [9, 33]}}}
  - {name: unpack, op: unpack, dtype: s8, attrs: {layout: vnni4, shape: [9, 8]}, inputs: {x: {shape: [72]}}}
  - {name: permute, op: permute, dtype: f32, attrs: {dims: [1, 2, 0]}, inputs: {x: {shape: [2, 3, 4]}}}
  - {name: repeat, op: repeat_interleave, dtype: f32, attrs: {repeats: 2, dim: 0}, inputs: {x: {shape: [3, 4]}}}
  - {name: quotient, op: div, dtype: f32, inputs: {a: {shape: [5, 4]}, b: {shape: [5, 1]}}}
  - {name: softmax, op: softmax, dtype: f32, attrs: {dim: 1}, inputs: {x: {shape: [3, 4, 5]}}}
  - name: rejoined
    dtype: f16
    inputs: {x: {shape: [4, 9]}, y: {shape: [4, 9]}}
    graph:
      - {name: sum, op: add, inputs: [x, y], outputs: [z]}
      - {name: cut, op: split, inputs: [z], outputs: [p, q, r], attrs: {dim: 1, sizes: [3, 2, 4]}}
      - {name: join, op: cat, inputs: [q, r, p], outputs: [out], attrs: {dim: 1}}
    outputs: [out]
)";

// Rounds a reference's values to the outputs' dtypes, as a kernel would.
class Store : public OutputSink {
 public:
  explicit Store(const Case& problem) {
    for (const ValueId output : problem.graph.outputs) {
      const TensorDesc& desc = problem.inference.values[output].desc;
      views.push_back(tensors_.emplace_back(make_desc(desc.dtype, desc.shape)).view);
    }
  }

  void bits(size_t output, int64_t first, int64_t count, const std::byte* elements) override {
    const int64_t size = size_of(views[output].desc.dtype);
    std::memcpy(tensors_[output].data + first * size, elements, static_cast<size_t>(count * size));
  }
  void values(size_t output, int64_t first, std::span<const double> values,
              std::span<const double> /*bounds*/) override {
    const DType dtype = views[output].desc.dtype;
    for (const double value : values)
      store_scalar(dtype, is_float(dtype) ? value : std::floor(value),
                   tensors_[output].data + first++ * size_of(dtype));
  }

  std::vector<TensorView> views;

 private:
  std::vector<NewTensor> tensors_;
};

// Adds the ids that are named alone, of the mistakes that were made.
void explain_each_mistake(const Case& made, std::set<std::string>& named) {
  const Problem problem = problem_of(made, 0, {}, 256);
  for (const Hypothesis& hypothesis : hypotheses_for({problem})) {
    Store store(made);
    try {
      MistakenProblem mistaken{problem.graph, problem.operands()};
      hypothesis.apply(mistaken);
      evaluate_graph(
          mistaken.graph, made.inference, mistaken.inputs,
          [](const Operator& /*op*/, DType dtype) { return Tolerance().precision(dtype); }, store);
    } catch (const InvalidProblem&) {
      continue;
    }
    const Explanation found = explain({problem, store.views}, 600);
    if (found.id == hypothesis.id()) named.insert(found.id);
    if (found.id.empty() || found.id.starts_with("pattern/")) continue;
    EXPECT_THAT("|" + found.id + "|", testing::HasSubstr("|" + hypothesis.id() + "|"))
        << made.id << ": " << hypothesis.sentence() << " was taken for: " << found.sentence;
  }
}

TEST(Explain, NamesEachMistakeAndTakesNoneForAnother) {
  std::set<std::string> named;
  for (const Case& made : parse_suite(kCases, "cases.yaml")) explain_each_mistake(made, named);
  const std::map<std::string, std::vector<std::string>> expected = {
      {"attention",
       {"head_modulo",        "head_divisor",   "first_head",         "first_batch",   "causal_anchor",
        "causal_ignored",     "causal_added",   "causal_off_by_one",  "scale",         "finite_mask",
        "mask_scaled",        "mask_inverted",  "mask_added",         "empty_row_nan", "keys_tail_dropped",
        "keys_start_dropped", "keys_padded",    "depth_tail_dropped", "ignored:mask",  "strides:k",
        "offset:k",           "narrow_operands"}},
      {"matmul",
       {"batch_modulo", "batch_divisor", "tail_dropped", "start_dropped", "transposed:b", "first_index:a",
        "narrow_operands", "narrow_result"}},
      {"weight_norm",
       {"g_flat", "g_axis", "ignored:g", "norm_axis", "norm_formula", "epsilon", "tail_dropped"}},
      {"int8_gemm",
       {"saturated_pairs", "sum_in_16_bits", "sum_in_f32", "sign:a", "layout:b", "negated:a_zero_point",
        "narrowed:a_zero_point", "zero_point_product", "by_row:bias", "by_column:a_zero_point",
        "by_row:scale", "bias_after_scale", "ties", "truncated", "no_clamp", "clamp_range",
        "ignored:out_zero_point", "zero_point_before_rounding"}},
      {"pixel_shuffle", {"order", "block_transposed"}},
      {"pixel_unshuffle", {"order", "block_transposed", "not_interleaved"}},
      {"pack", {"layout"}},
      {"unpack", {"layout"}},
      {"permute", {"inverse"}},
      {"repeat_interleave", {"tiled"}},
      {"div", {"swapped", "cycled:b"}},
      {"softmax", {"axis", "base_two"}},
      {"split", {"piece_start", "flat_pieces", "piece_strides"}},
      {"cat", {"original_order", "reversed", "flat_pieces"}}};
  for (const auto& [op, ids] : expected) {
    for (const std::string& id : ids) EXPECT_TRUE(named.contains(op + "/" + id)) << op << "/" << id;
  }
}

}  // namespace
}  // namespace conform
