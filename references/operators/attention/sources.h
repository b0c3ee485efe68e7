// The operands of attention, ready to be read in blocks, and what their values say about rounding.
#pragma once

#include <optional>
#include <span>

#include "references/formula/operator.h"
#include "references/operators/attention/problem.h"
#include "references/primitives/product_sums.h"

namespace conform {

struct AttentionSources {
  AttentionSources(const AttentionProblem& problem, std::span<const Operand* const> inputs,
                   const Precision& precision);

  // What is added to the scores from position `first` on: -inf hides a key, and no mask reads as zeros.
  template <class Real>
  void read_mask(int64_t first, std::span<Real> out) const {
    if (!mask) return std::fill(out.begin(), out.end(), Real{});
    mask->values(first, std::ssize(out), out.data());
    if (mask->desc().dtype != DType::boolean) return;
    for (Real& attends : out) attends = attends != 0 ? 0 : -INFINITY;
  }

  MatrixSource q;
  MatrixSource k;
  MatrixSource v;
  std::optional<TensorReader> mask;  // Broadcast to the scores' shape.

  std::vector<Pattern> q_patterns;  // By row, counted over the batch and the heads too.
  std::vector<Pattern> k_patterns;
  // Like zero-mean draws, with scores that vary: then the rows' rounding errors are independent.
  bool is_random = false;
  bool has_finite_values = true;
  // What adding up a row's weighted values can lose: key_sum_error (|o| + spread rss(p v)) +
  // key_sum_underflow.
  double key_sum_error = 0;
  double spread = 1;
  double key_sum_underflow = 0;
};

}  // namespace conform
