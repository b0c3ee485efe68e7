// Rows of random attention whose weight is spread over many keys. Their bound can be rounded up into
// matrix products, which are several times quicker than its full form.
#pragma once

#include <optional>
#include <vector>

#include "references/operators/attention/flat_weights.h"
#include "references/operators/attention/sources.h"

namespace conform {

struct QueryRange {
  int64_t head;  // Counted over the batch too.
  int64_t begin;
  int64_t end;
};

// Computes one block after another, reusing its buffers. A block is the same queries of heads that share
// keys.
class FlatRows {
 public:
  static bool suit(const AttentionProblem& problem, const AttentionSources& sources,
                   const Precision& precision);
  static int64_t blocks_of(const AttentionProblem& problem);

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
  void weigh(int64_t row);
  std::vector<QueryRange> rows_left();
  void send(int64_t head, OutputSink& sink);

  const AttentionProblem& problem_;
  const AttentionSources& sources_;
  FlatRules rules_;
  int64_t heads_;

  int64_t first_head_ = 0;
  int64_t first_query_ = 0;
  int64_t queries_ = 0;
  int64_t keys_ = 0;   // Those that the last query can see.
  int64_t pitch_ = 0;  // Of the next three, which hold a FlatRow for each row.
  std::vector<double> products_;
  std::vector<float> squares_;
  std::vector<float> of_sizes_;
  std::vector<std::optional<FlatFactors>> factors_;

  // The sums over keys, by row and column.
  std::vector<double> output_;
  std::vector<float> size_sums_;
  std::vector<float> square_sums_;

  std::vector<double> q_;
  std::vector<float> q_squares_;
  std::vector<double> operand_;
  std::vector<float> work_;
};

}  // namespace conform
