// Attention a block of queries at a time, so that no whole score matrix is ever held.
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <mutex>

#include "references/formula/operator.h"
#include "references/operators/attention/flat_rows.h"
#include "references/operators/attention/key_weights.h"
#include "references/operators/attention/problem.h"
#include "references/operators/attention/sources.h"
#include "references/operators/attention/spread.h"
#include "references/primitives/simd/gemm.h"
#include "references/primitives/simd/vector_math.h"
#include "references/primitives/streaming.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

constexpr int64_t kScoresPerBlock = int64_t{1} << 16;
constexpr int64_t kMostQueriesPerBlock = 64;
constexpr int64_t kKeysPerStep = 64;
// Under this many scores the full bound is quick enough.
constexpr double kLeastScoresForFlatRows = 0x1p22;

// Computes one block after another, reusing its buffers.
class QueryBlock {
 public:
  QueryBlock(const AttentionProblem& problem, const AttentionSources& sources, const Precision& precision)
      : problem_(problem), sources_(sources), precision_(precision) {}

  void run(int64_t head, int64_t first_query, int64_t rows, OutputSink& sink) {
    first_query_ = first_query;
    first_row_ = head * problem_.queries + first_query;
    first_key_ = problem_.kv_head_of(head) * problem_.keys;
    rows_ = rows;
    keys_ = problem_.visible_keys(first_query + rows - 1);
    weigh();
    mix_values();
    add_spreads();
    bound();
    if (!sources_.has_finite_values) apply_non_finite_values();
    sink.values(0, first_row_ * problem_.value_depth, output_, bounds_);
  }

 private:
  [[nodiscard]] KeyWeights weights_at(int64_t row, int64_t key) {
    const int64_t at = row * keys_ + key;
    return {weights_[0].data() + at, weights_[1].data() + at, weights_[2].data() + at,
            weights_[3].data() + at};
  }

  void weigh() {
    const int64_t depth = problem_.depth;
    const SumError product_error(precision_, depth, true);
    scores_.compute(sources_.q, sources_.k,
                    {rows_, keys_, depth, first_row_ * depth, first_key_ * depth, depth, true});
    for (std::vector<double>& weights : weights_) assign_zeros(weights, std::ssize(scores_.sum));
    kinds_.clear();
    for (int64_t row = 0; row < rows_; ++row) {
      mask_.resize(static_cast<size_t>(keys_));
      sources_.read_mask((first_row_ + row) * problem_.keys, std::span(mask_));
      const int64_t at = row * keys_;
      const auto visible = static_cast<size_t>(problem_.visible_keys(first_query_ + row));
      const ScoreRow scores{{scores_.sum.data() + at, visible},
                            scores_.absolute.data() + at,
                            scores_.squares.data() + at,
                            mask_.data(),
                            sources_.k_patterns.data() + first_key_,
                            sources_.q_patterns[static_cast<size_t>(first_row_ + row)],
                            sources_.is_random};
      kinds_.push_back(weigh_keys(scores, problem_.scale, product_error, precision_, weights_at(row, 0)));
    }
  }

  // Calls step(key, count) with those rows of `reader` in values_. What is not finite reads as zero.
  template <class Step>
  void for_each_key_step(const TensorReader& reader, const Step& step) {
    const int64_t columns = problem_.value_depth;
    for (int64_t key = 0; key < keys_; key += kKeysPerStep) {
      const int64_t count = std::min(kKeysPerStep, keys_ - key);
      reader.block((first_key_ + key) * columns, count, columns, columns, values_);
      if (!std::isfinite(sum_of(values_)))
        std::ranges::replace_if(values_, [](double x) { return !std::isfinite(x); }, 0);
      step(key, count);
    }
  }

  void mix_values() {
    output_.assign(static_cast<size_t>(rows_ * problem_.value_depth), 0);
    for_each_key_step(sources_.v.values, [&](int64_t key, int64_t count) {
      const Gemm gemm{rows_, problem_.value_depth, count, keys_};
      pack_panels(gemm, values_.data(), false, panels_);
      add_product(gemm, weights_[0].data() + key, panels_.data(), output_.data());
    });
  }

  void add_spreads() {
    const int64_t columns = problem_.value_depth;
    for (std::vector<double>& sums : spreads_) sums.assign(output_.size(), 0);
    for_each_key_step(sources_.v.values, [&](int64_t key, int64_t count) {
      for (int64_t row = 0; row < rows_; ++row) {
        const auto sums = [&](size_t i) { return spreads_[i].data() + row * columns; };
        add_spread(weights_at(row, key), values_.data(), count, output_.data() + row * columns, columns,
                   precision_.tau, {sums(0), sums(1), sums(2), sums(3), sums(4)});
      }
    });
  }

  void bound() {
    const double worst_sum = precision_.h + precision_.u * (4 + 2 * static_cast<double>(problem_.keys));
    const auto& [certain, worst, likely_squares, absolute, squares] = spreads_;
    bounds_.resize(output_.size());
    for (size_t i = 0; i < output_.size(); ++i) {
      const double size = std::abs(output_[i]);
      const double likely = 4 * sources_.spread * std::sqrt(likely_squares[i]) +
                            sources_.key_sum_error * (size + sources_.spread * std::sqrt(squares[i]));
      const double at_worst = worst[i] + worst_sum * (absolute[i] + size);
      const double rounded = absolute[i] < SumError::kLeastSquared ? at_worst : std::fmin(at_worst, likely);
      bounds_[i] =
          total_bound(output_[i], certain[i] + rounded + (absolute[i] > 0 ? sources_.key_sum_underflow : 0));
      const RowKind kind = kinds_[i / static_cast<size_t>(problem_.value_depth)];
      if (kind == RowKind::not_a_number) output_[i] = NAN;
      // An online softmax divides last, so its sum can be this many times the output.
      const bool may_overflow = absolute[i] * static_cast<double>(keys_) > precision_.accumulator.largest();
      if (kind == RowKind::undefined || may_overflow) bounds_[i] = INFINITY;
    }
  }

  // A NaN in v that carries weight reaches the output. Where the weight may be zero, some kernels skip the
  // key and some multiply, so the column is undefined; likewise for an infinity.
  void apply_non_finite_values() {
    const int64_t columns = problem_.value_depth;
    for (int64_t key = 0; key < problem_.keys; ++key) {
      sources_.v.values.block((first_key_ + key) * columns, 1, columns, columns, values_);
      if (std::isfinite(sum_of(values_))) continue;
      for (size_t i = 0; i < output_.size(); ++i) {
        const double value = values_[i % values_.size()];
        if (std::isfinite(value) || std::isnan(output_[i])) continue;
        const auto row = static_cast<int64_t>(i / values_.size());
        const bool reaches =
            std::isnan(value) && key < keys_ && *weights_at(row, key).probability > precision_.tau;
        if (reaches) output_[i] = NAN;
        bounds_[i] = reaches ? 0 : INFINITY;
      }
    }
  }

  const AttentionProblem& problem_;
  const AttentionSources& sources_;
  Precision precision_;

  int64_t first_query_ = 0;
  int64_t first_row_ = 0;  // Counted over the batch and the heads too.
  int64_t first_key_ = 0;  // Likewise.
  int64_t rows_ = 0;
  int64_t keys_ = 0;  // Those that the last row can see.

  ProductSums scores_;
  std::array<std::vector<double>, 4> weights_;  // The members of KeyWeights.
  std::array<std::vector<double>, 5> spreads_;  // The members of SpreadSums.
  std::vector<RowKind> kinds_;
  std::vector<double> mask_;
  std::vector<double> values_;
  std::vector<double> panels_;
  std::vector<double> output_;
  std::vector<double> bounds_;
};

int64_t queries_per_block(const AttentionProblem& problem) {
  return std::clamp<int64_t>(kScoresPerBlock / std::max<int64_t>(problem.keys, 1), 1,
                             std::min(kMostQueriesPerBlock, problem.queries));
}

void evaluate_in_full(const AttentionProblem& problem, const AttentionSources& sources,
                      const Evaluation& evaluation, int64_t ranges,
                      const std::function<QueryRange(int64_t)>& range_at) {
  const int64_t rows = queries_per_block(problem);
  parallel_chunks(ranges, ceil_div(kScoresPerBlock, rows * problem.keys + 64),
                  [&](int64_t first, int64_t count) {
                    QueryBlock block(problem, sources, evaluation.precision());
                    for (int64_t index = first; index < first + count; ++index) {
                      const auto [head, begin, end] = range_at(index);
                      for (int64_t query = begin; query < end; query += rows)
                        block.run(head, query, std::min(rows, end - query), evaluation.sink);
                    }
                  });
}

// The rows that are not flat follow each round of blocks. A thread then holds one kind of buffers at a time,
// and the sink, which may stop the work, is never left waiting long.
template <class Real>
void evaluate_as_flat(const AttentionProblem& problem, const AttentionSources& sources,
                      const Evaluation& evaluation) {
  constexpr int64_t kBlocksPerThread = 64;
  const int64_t blocks = flat_blocks_of(problem);
  const int64_t threads = available_cores();
  for (int64_t first = 0; first < blocks; first += kBlocksPerThread * threads) {
    const int64_t end = std::min(first + kBlocksPerThread * threads, blocks);
    std::atomic<int64_t> next = first;
    std::mutex mutex;
    std::vector<QueryRange> left;
    // A task's buffers are costly to make, so each takes blocks until there are none.
    parallel_chunks(threads, 1, [&](int64_t /*task*/, int64_t /*count*/) {
      std::optional<FlatRows<Real>> flat;
      for (int64_t block = next++; block < end; block = next++) {
        if (!flat) flat.emplace(problem, sources, evaluation.precision());
        const std::vector<QueryRange> ranges = flat->run(block, evaluation.sink);
        const std::lock_guard lock(mutex);
        left.insert(left.end(), ranges.begin(), ranges.end());
      }
    });
    evaluate_in_full(problem, sources, evaluation, std::ssize(left),
                     [&](int64_t index) { return left[static_cast<size_t>(index)]; });
  }
}

}  // namespace

void evaluate_attention(const AttentionProblem& problem, const Evaluation& evaluation) {
  const AttentionSources sources(problem, evaluation.inputs, evaluation.precision());
  const int64_t heads = problem.batch * problem.heads;
  if (sources.is_random) {
    evaluation.sink.allow(0, {.groups = heads * problem.queries,
                              .group_length = problem.value_depth,
                              .drift = truncation_drift(evaluation.precision(), problem.keys)});
  }
  const double scores = static_cast<double>(heads * problem.queries) * static_cast<double>(problem.keys);
  if (scores < kLeastScoresForFlatRows || !suits_flat_rows(problem, sources, evaluation.precision())) {
    const int64_t rows = queries_per_block(problem);
    const int64_t per_head = ceil_div(problem.queries, rows);
    evaluate_in_full(problem, sources, evaluation, heads * per_head, [&](int64_t index) {
      const int64_t query = index % per_head * rows;
      return QueryRange{index / per_head, query, std::min(query + rows, problem.queries)};
    });
  } else if (size_of(sources.q.values.desc().dtype) == 2 && evaluation.precision().h > 0 &&
             evaluation.precision().uses_bounds) {
    evaluate_as_flat<float>(problem, sources, evaluation);
  } else {
    evaluate_as_flat<double>(problem, sources, evaluation);
  }
}

}  // namespace conform
