// How matrix products go wrong: which matrices meet, b's orientation, and the loop over K.
#include "references/operators/diagnostics.h"

#include <algorithm>

#include "references/formula/mistakes.h"

namespace conform {
namespace {

struct MatmulProblem {
  int64_t m;
  int64_t n;
  int64_t k;
  bool b_is_transposed;
  Shape a_batch;  // These three have one rank.
  Shape b_batch;
  Shape batch;
};

MatmulProblem matmul_call(const CallDesc& call) {
  const Shape& a = call.shape(0);
  const Shape& b = call.shape(1);
  const Shape& output = call.outputs[0].desc.shape;
  const bool b_is_transposed = b.size() == 1 || call.attrs.get<bool>("transpose_b");
  const auto rows_of = [](const Shape& shape) { return shape.size() == 1 ? 1 : shape[shape.size() - 2]; };
  const auto rank = static_cast<int64_t>(std::max<size_t>({a.size(), b.size(), 2}) - 2);
  const auto batch_of = [&](Shape shape) {
    shape.insert(shape.begin(), static_cast<size_t>(rank + 2) - shape.size(), 1);
    return Shape(shape.begin(), shape.begin() + rank);
  };
  return {rows_of(a),  b_is_transposed ? rows_of(b) : b.back(),     a.back(), b_is_transposed, batch_of(a),
          batch_of(b), Shape(output.begin(), output.begin() + rank)};
}

// Matrix i of the output meets matrix i % count of an operand, as if its batch were flat.
Mistake flat_batch(const MatmulProblem& p, size_t input) {
  const int64_t count = element_count(input == 0 ? p.a_batch : p.b_batch);
  const std::string what =
      fmt::format("indexes {} by the flat batch index modulo its batch size instead of broadcasting it",
                  input == 0 ? "a" : "b");
  return with_rearranged("batch_modulo", what, {input}, [=](const TensorView& view) {
    Shape shape = p.batch;
    shape.insert(shape.end(), view.desc.shape.end() - 2, view.desc.shape.end());
    const TensorView stack = reshaped(view, {count, view.desc.count() / count});
    return reshaped(taken(stack, 0, element_count(p.batch), [&](int64_t i) { return i % count; }), shape);
  });
}

void add_batch_maps(const MatmulProblem& p, std::vector<Mistake>& found) {
  if (p.batch.empty()) return;
  const int64_t heads = p.batch.back();
  const int64_t groups = p.b_batch.back();
  if (groups > 1 && groups < heads) {
    const auto add = [&](const char* id, const char* rule, const std::function<int64_t(int64_t)>& map) {
      found.push_back(with_rearranged(
          id, fmt::format("pairs head h of a with head {} of b instead of h / (a_heads / b_heads)", rule),
          {1}, [=](const TensorView& b) { return taken(b, b.desc.rank() - 3, heads, map); }));
    };
    add("batch_modulo", "h % b_heads", [=](int64_t h) { return h % groups; });
    add("batch_divisor", "h / b_heads", [=](int64_t h) { return std::min(h / groups, groups - 1); });
    add("batch_divisor", "h / b_heads", [=](int64_t h) { return h / groups % groups; });
  }
  if (p.a_batch != p.batch && element_count(p.a_batch) > 1) found.push_back(flat_batch(p, 0));
  if (p.b_batch != p.batch && element_count(p.b_batch) > 1) found.push_back(flat_batch(p, 1));
}

std::vector<Mistake> matmul_mistakes(const CallDesc& call) {
  const MatmulProblem p = matmul_call(call);
  std::vector<Mistake> found;
  add_batch_maps(p, found);
  if (p.n > 1 && p.k > 1 && p.n != p.k) {
    found.push_back({"transposed:b",
                     p.b_is_transposed ? "reads b as (K, N) although transpose_b is set"
                                       : "reads b as (N, K) although transpose_b is not set",
                     [=](MistakenCall& mistaken) {
                       mistaken.attrs.values["transpose_b"] = !p.b_is_transposed;
                       mistaken.rearrange_input(1, [](const TensorView& b) {
                         Shape shape = b.desc.shape;
                         std::swap(shape.back(), shape[shape.size() - 2]);
                         return reshaped(b, shape);
                       });
                     }});
  }
  for (const PartialSum& sum : partial_sums(p.k, "terms along K")) {
    found.push_back({sum.id, sum.what, [=](MistakenCall& mistaken) {
                       for (const size_t input : {0U, 1U}) {
                         const size_t from_end = input == 0 || p.b_is_transposed ? 1 : 2;
                         mistaken.rearrange_input(input, [&](const TensorView& view) {
                           return sliced(view, view.desc.rank() - from_end, sum.first, sum.count);
                         });
                       }
                     }});
  }
  return found;
}

std::vector<Trait> matmul_traits(const CallDesc& call) {
  const MatmulProblem p = matmul_call(call);
  std::vector<Trait> found = {{"M", std::to_string(p.m)},
                              {"N", std::to_string(p.n)},
                              {"K", std::to_string(p.k)},
                              {"the batch size", std::to_string(element_count(p.batch))}};
  if (p.a_batch != p.batch) found.push_back({"a", "broadcast over the batch"});
  if (p.b_batch != p.batch) found.push_back({"b", "broadcast over the batch"});
  if (call.shape(0).size() == 1) found.push_back({"a", "a vector"});
  if (call.shape(1).size() == 1) found.push_back({"b", "a vector"});
  return found;
}

std::vector<std::string_view> matmul_axis_names(const CallDesc& call) {
  std::vector<std::string_view> names(matmul_call(call).batch.size(), "batch");
  if (call.shape(0).size() > 1) names.emplace_back("row");
  if (call.shape(1).size() > 1) names.emplace_back("column");
  return names;
}

}  // namespace

const Diagnostics kMatmulDiagnostics = {matmul_mistakes, matmul_traits, matmul_axis_names};

}  // namespace conform
