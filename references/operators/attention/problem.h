// The extents and options of a valid attention problem.
#pragma once

#include <algorithm>
#include <cstdint>

#include "references/formula/operator.h"

namespace conform {

struct AttentionProblem {
  int64_t batch;
  int64_t heads;
  int64_t kv_heads;
  int64_t queries;
  int64_t keys;
  int64_t depth;
  int64_t value_depth;
  double scale;
  // Query i attends to the keys j <= i + causal_shift. With no causal rule that is all of them.
  int64_t causal_shift;

  [[nodiscard]] Shape score_shape() const { return {batch, heads, queries, keys}; }
  [[nodiscard]] int64_t visible_keys(int64_t query) const {
    return std::clamp<int64_t>(query + causal_shift + 1, 0, keys);
  }
  // Both count over the batch and the heads together.
  [[nodiscard]] int64_t kv_head_of(int64_t head) const { return head / (heads / kv_heads); }
};

// Precondition: the shapes have rank 4.
AttentionProblem attention_problem(const Shape& q, const Shape& k, const Shape& v, const Attributes& attrs);

// Both take the operands as exact.
void evaluate_attention(const Evaluation& evaluation);
void evaluate_attention(const AttentionProblem& problem, const Evaluation& evaluation);

}  // namespace conform
