#pragma once

#include "device_impls/audit/core/family.h"
#include "device_impls/audit/core/summation.h"

namespace conform::audit::attention {

struct Attention : Problem {
  Tensor q;
  Tensor k;
  Tensor v;
  Tensor mask;  // Of rank 4, and not yet broadcast.
  bool has_mask = false;
  size_t mask_rank = 0;  // As it was given.
  int64_t batch = 0;
  int64_t heads = 0;
  int64_t kv_heads = 0;
  int64_t queries = 0;
  int64_t keys = 0;
  int64_t depth = 0;
  int64_t value_depth = 0;
  float scale = 0;
  bool has_scale = false;
  std::string_view causal;
  int64_t diagonal = 0;  // Query i sees the keys up to i + diagonal.

  [[nodiscard]] int64_t group() const { return heads / kv_heads; }
  [[nodiscard]] bool is_grouped() const { return kv_heads > 1 && heads > kv_heads; }
  [[nodiscard]] bool is_causal() const { return causal != "none"; }
  [[nodiscard]] bool has_bool_mask() const { return has_mask && mask.dtype == DType::boolean; }
  [[nodiscard]] bool has_float_mask() const { return has_mask && mask.dtype != DType::boolean; }
};

// What is added to a score.
inline float mask_term(const Attention& p, float element) {
  if (p.has_float_mask()) return element;
  return element != 0 ? 0 : -kInfinity;
}

// The softmax is online: each tile of keys rescales what the earlier ones gave. The plain tile is the row.
struct Steps {
  void (*adjust)(Attention&) = kAsGiven;
  int64_t (*kv_head)(const Attention&, int64_t head) = [](auto& p, int64_t head) { return head / p.group(); };
  int64_t (*keys_seen)(const Attention&, int64_t query) = [](auto& p, int64_t i) {
    return i + p.diagonal + 1;
  };
  float (*mask)(const Attention&, float element) = mask_term;
  float future = -kInfinity;  // The score of a key past the diagonal.
  Dot dot = dot_in_lanes;
  float (*score)(const Attention&, float dot) = [](auto& p, float dot) { return p.scale * dot; };
  int64_t tile = INT32_MAX;
  // What is subtracted from the scores, given the largest so far.
  float (*shift)(float top) = [](float top) { return top == -kInfinity ? 0 : top; };
  float (*exponential)(float) = [](float x) { return std::exp(x); };
  float (*rescale)(float sum, float factor) = [](float sum, float factor) { return sum * factor; };
  float (*weight)(DType, float exponential) = [](DType, float x) { return x; };
  float (*accumulate)(DType, float sum) = [](DType, float sum) { return sum; };
  float (*normalise)(float sum, float total) = [](float sum, float total) {
    return total == 0 ? 0 : sum / total;
  };
  uint32_t (*round)(DType, float) = encode;
  void (*write)(const Attention&, Bits&) = kStoreAll;
};

inline Attention read(Call& call) {
  Attention p{{}, call.input(0), call.input(1), call.input(2)};
  call.reject_if(p.q.rank() != 4 || p.k.rank() != 4 || p.v.rank() != 4 || p.k.shape[1] == 0, "other_ranks");
  p.batch = p.q.shape[0];
  p.heads = p.q.shape[1];
  p.queries = p.q.shape[2];
  p.depth = p.q.shape[3];
  p.kv_heads = p.k.shape[1];
  p.keys = p.k.shape[2];
  p.value_depth = p.v.shape[3];
  call.reject_if(p.k.shape[0] != p.batch || p.v.shape[0] != p.batch, "unequal_batches");
  call.reject_if(p.heads % p.kv_heads != 0, p.heads < p.kv_heads ? "more_kv_heads" : "ragged_groups");
  call.reject_if(p.k.shape[3] != p.depth, "unequal_head_sizes");
  call.reject_if(p.v.shape[2] != p.keys, p.v.shape[2] > p.keys ? "more_values" : "fewer_values");
  if (const std::optional<Tensor> mask = call.optional_input(3)) {
    const Shape scores = {p.batch, p.heads, p.queries, p.keys};
    call.reject_if(common_shape(mask->shape, scores) != scores, "misshapen_mask");
    p.has_mask = true;
    p.mask_rank = mask->rank();
    p.mask = expanded(*mask, padded_to_rank(mask->shape, 4));
  }
  p.has_scale = call.has("scale");
  p.scale = static_cast<float>(p.has_scale ? call.attr("scale").real : 1 / std::sqrt(p.depth));
  p.causal = call.word("causal");
  if (p.causal != "top_left") p.diagonal = p.is_causal() ? p.keys - p.queries : p.keys;
  p.outputs = {describe(p.q.dtype, {p.batch, p.heads, p.queries, p.value_depth})};
  p.multiplications = p.batch * p.heads * p.queries * p.keys * (p.depth + p.value_depth);
  return p;
}

// One row of the result. `columns` is a K/V head's values, transposed. Overwrites the scores.
inline void attend(const Attention& p, const Steps& steps, Floats& scores, Span columns,
                   std::span<float> out) {
  float top = -kInfinity;
  float total = 0;
  for (int64_t first = 0; first < p.keys; first += steps.tile) {
    const std::span tile = std::span(scores).subspan(first, std::min(steps.tile, p.keys - first));
    const float earlier_top = top;
    for (const float score : tile) top = std::max(top, score);
    const float shift = steps.shift(top);
    const float factor = steps.exponential(earlier_top - shift);
    total *= factor;
    for (float& score : tile) {
      const float exponential = steps.exponential(score - shift);
      total += exponential;
      score = steps.weight(p.dtype(), exponential);
    }
    for (int64_t d = 0; d < p.value_depth; ++d) {
      const float sum = steps.dot(tile, columns.subspan(d * p.keys + first, tile.size()));
      out[d] = steps.accumulate(p.dtype(), steps.rescale(out[d], factor) + sum);
    }
  }
  for (float& sum : out) sum = steps.normalise(sum, total);
}

inline void compute(const Attention& p, const Steps& steps) {
  const Floats q = load_floats(p.q);
  const Floats k = load_floats(p.k);
  const Floats v = load_floats(transposed(p.v));
  const Floats mask =
      p.has_mask ? load_floats(expanded(p.mask, {p.batch, p.heads, p.queries, p.keys})) : Floats();
  Floats out(p.output().count());
  Floats scores(p.keys);
  for (int64_t row = 0; row < p.batch * p.heads * p.queries; ++row) {
    const int64_t head = row / p.queries;
    const int64_t kv_head = head / p.heads * p.kv_heads + steps.kv_head(p, head % p.heads);
    const int64_t seen = steps.keys_seen(p, row % p.queries);
    for (int64_t j = 0; j < p.keys; ++j) {
      const float mask_term = p.has_mask ? steps.mask(p, mask[row * p.keys + j]) : 0;
      scores[j] = j < seen ? mask_term : steps.future;
      if (scores[j] == -kInfinity) continue;
      scores[j] +=
          steps.score(p, steps.dot(row_of(q, row, p.depth), row_of(k, kv_head * p.keys + j, p.depth)));
    }
    attend(p, steps, scores, row_of(v, kv_head, p.keys * p.value_depth),
           std::span(out).subspan(row * p.value_depth, p.value_depth));
  }
  Bits bits = encode_all(p.dtype(), out, steps.round);
  steps.write(p, bits);
}

}  // namespace conform::audit::attention
