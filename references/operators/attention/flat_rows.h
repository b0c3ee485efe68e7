// Rows of random attention whose weight is spread over many keys. Their bound can be rounded up into
// matrix products, which are several times quicker than its full form.
#pragma once

#include <optional>
#include <vector>

#include "references/operators/attention/flat_weights.h"
#include "references/operators/attention/sources.h"
#include "references/primitives/simd/f32_sizes.h"

namespace conform {

struct QueryRange {
  int64_t head;  // Counted over the batch too.
  int64_t begin;
  int64_t end;
};

bool suits_flat_rows(const AttentionProblem& problem, const AttentionSources& sources,
                     const Precision& precision);
// A block is the same queries of heads that share keys.
int64_t flat_blocks_of(const AttentionProblem& problem);

// Computes one block after another, reusing its buffers. The values are in Real, and where that is float the
// bound covers their error too.
template <class Real>
class FlatRows {
 public:
  // Precondition: they suit the problem.
  FlatRows(const AttentionProblem& problem, const AttentionSources& sources, const Precision& precision);

  // Sends the block's flat rows to the sink, and returns the others.
  std::vector<QueryRange> run(int64_t block, OutputSink& sink);

 private:
  [[nodiscard]] int64_t rows() const { return heads_ * queries_; }
  // Counted over the batch and the heads too.
  [[nodiscard]] int64_t position_of(int64_t row) const {
    return (first_head_ + row / queries_) * problem_.queries + first_query_ + row % queries_;
  }

  // These two are false if an operand is too large or too small for f32.
  [[nodiscard]] bool take_products();
  [[nodiscard]] bool mix_values();
  // Fills panels_ with b's values, and work_ with a power of their sizes.
  [[nodiscard]] bool read_panels(const TensorReader& b, int64_t key, const Gemm& gemm, bool is_transposed,
                                 Power power);
  void weigh(int64_t row);
  std::vector<QueryRange> rows_left();
  void send(int64_t head, OutputSink& sink);

  const AttentionProblem& problem_;
  const AttentionSources& sources_;
  FlatRules rules_;
  int64_t heads_;
  std::vector<Real> mask_;  // Of one row. It is all zeros between rows, if the problem has none.

  int64_t first_head_ = 0;
  int64_t first_query_ = 0;
  int64_t queries_ = 0;
  int64_t keys_ = 0;   // Those that the last query can see.
  int64_t pitch_ = 0;  // Of the next three, which hold a FlatRow for each row.
  std::vector<Real> products_;
  std::vector<float> squares_;
  std::vector<float> of_sizes_;
  std::vector<std::optional<FlatFactors>> factors_;

  // The sums over keys, by row and column.
  std::vector<Real> output_;
  std::vector<float> size_sums_;
  std::vector<float> square_sums_;

  std::vector<Real> q_;
  std::vector<float> q_squares_;
  std::vector<Real> operand_;
  std::vector<Real> panels_;
  std::vector<float> work_;
  std::vector<double> sent_;
};

}  // namespace conform
