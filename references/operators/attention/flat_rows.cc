#include "references/operators/attention/flat_rows.h"

#include <algorithm>
#include <cmath>

#include "references/primitives/simd/f32_sizes.h"
#include "references/primitives/simd/gemm.h"

namespace conform {
namespace {

constexpr int64_t kKeysPerProduct = 128;
// Whole tiles of the product, whose scores for a thousand keys take under 1 MB.
constexpr int64_t kMostRows = 72;
// With fewer keys or a smaller head, the worst-case form is often the tighter one.
constexpr int64_t kLeastKeys = 64;
constexpr int64_t kLeastDepth = 32;
// With more, the margin for f32 sums is no longer small.
constexpr int64_t kMostKeys = int64_t{1} << 17;

struct BlockShape {
  explicit BlockShape(const AttentionProblem& problem) {
    const int64_t rows = std::min<int64_t>((int64_t{1} << 18) / problem.keys, kMostRows);
    // Few queries of many heads waste less under a causal rule.
    heads = std::max<int64_t>(rows / std::min(problem.queries, kMostRows / 4), 1);
    while (problem.heads / problem.kv_heads % heads != 0) --heads;
    queries = std::min(rows / heads, problem.queries);
    per_head = ceil_div(problem.queries, queries);
  }

  int64_t heads;
  int64_t queries;
  int64_t per_head;
};

// Rows that lie a power of two apart would compete for the same places in the cache.
int64_t pitch_for(int64_t keys) { return round_up(keys, 2 * kFlatKeyMultiple) + kFlatKeyMultiple; }

FlatRules flat_rules(const AttentionProblem& problem, const AttentionSources& sources,
                     const Precision& precision, bool is_in_f32) {
  const SumError products(precision, problem.depth, true);
  FlatRules rules{problem.scale,   problem.depth,         products.random_form(),
                  4 * precision.u, sources.key_sum_error, sources.key_sum_underflow,
                  precision};
  if (!is_in_f32) return rules;
  // The reference then rounds the scale, the score, its distance from the largest and its exponential. Its
  // two sums over keys are no worse than a kernel's.
  rules.product_error = products.with_f32_reference().random_form();
  rules.product_error.of_sum += 2 * precision.u;
  rules.of_score *= 2;
  rules.key_sum_error += 2 * precision.u * (8 + 4 * std::sqrt(static_cast<double>(problem.keys)));
  return rules;
}

}  // namespace

bool suits_flat_rows(const AttentionProblem& problem, const AttentionSources& sources,
                     const Precision& precision) {
  return sources.is_random && precision.u == kF32.unit_roundoff() && problem.depth >= kLeastDepth &&
         problem.keys >= kLeastKeys && problem.keys <= kMostKeys;
}

int64_t flat_blocks_of(const AttentionProblem& problem) {
  const BlockShape shape(problem);
  return problem.batch * problem.heads / shape.heads * shape.per_head;
}

template <class Real>
FlatRows<Real>::FlatRows(const AttentionProblem& problem, const AttentionSources& sources,
                         const Precision& precision)
    : problem_(problem),
      sources_(sources),
      rules_(flat_rules(problem, sources, precision, sizeof(Real) == sizeof(float))),
      heads_(BlockShape(problem).heads),
      mask_(static_cast<size_t>(pitch_for(problem.keys))),
      products_(static_cast<size_t>(heads_ * BlockShape(problem).queries) * mask_.size()),
      squares_(products_.size()),
      of_sizes_(products_.size()) {}

template <class Real>
std::vector<QueryRange> FlatRows<Real>::run(int64_t block, OutputSink& sink) {
  const BlockShape shape(problem_);
  first_head_ = block / shape.per_head * heads_;
  first_query_ = block % shape.per_head * shape.queries;
  queries_ = std::min(shape.queries, problem_.queries - first_query_);
  keys_ = problem_.visible_keys(first_query_ + queries_ - 1);
  pitch_ = pitch_for(keys_);

  factors_.assign(static_cast<size_t>(rows()), std::nullopt);
  if (keys_ >= kLeastKeys && take_products()) {
    for (int64_t row = 0; row < rows(); ++row) weigh(row);
  }
  const bool has_any = std::ranges::any_of(factors_, [](const auto& row) { return row.has_value(); });
  if (has_any && !mix_values()) std::ranges::fill(factors_, std::nullopt);
  std::vector<QueryRange> left = rows_left();
  for (int64_t head = 0; head < heads_; ++head) send(head, sink);
  return left;
}

template <class Real>
bool FlatRows<Real>::read_panels(const TensorReader& b, int64_t key, const Gemm& gemm, bool is_transposed,
                                 Power power) {
  const int64_t first = (problem_.kv_head_of(first_head_) * problem_.keys + key) * b.desc().shape.back();
  b.block(first, 1, gemm.depth * gemm.columns, 0, operand_);
  b.read_ahead(first + std::ssize(operand_), 1, std::ssize(operand_), 0);
  return pack_with_sizes(gemm, operand_, is_transposed, power, panels_, work_);
}

template <class Real>
bool FlatRows<Real>::take_products() {
  const int64_t depth = problem_.depth;
  sources_.q.values.block(position_of(0) * depth, heads_, queries_ * depth, problem_.queries * depth, q_);
  if (!sizes_in_f32(q_, Power::second, q_squares_)) return false;
  for (int64_t key = 0; key < keys_; key += kKeysPerProduct) {
    const Gemm gemm{rows(), std::min(kKeysPerProduct, keys_ - key), depth, depth, pitch_, true};
    if (!read_panels(sources_.k.values, key, gemm, true, Power::second)) return false;
    add_product(gemm, q_.data(), panels_.data(), products_.data() + key);
    add_product(gemm, q_squares_.data(), work_.data(), squares_.data() + key);
  }
  return true;
}

template <class Real>
void FlatRows<Real>::weigh(int64_t row) {
  const int64_t visible = problem_.visible_keys(first_query_ + row % queries_);
  const int64_t padded = round_up(visible, kFlatKeyMultiple);
  work_.resize(std::max(work_.size(), static_cast<size_t>(padded)));
  const std::span<Real> mask(mask_.data(), static_cast<size_t>(visible));
  if (sources_.mask) sources_.read_mask(position_of(row) * problem_.keys, mask);
  std::fill(mask_.data() + visible, mask_.data() + padded, -INFINITY);

  const int64_t at = row * pitch_;
  const FlatRow<Real> weights{
      padded, mask.data(), products_.data() + at, squares_.data() + at, of_sizes_.data() + at, work_.data()};
  for (int64_t key = keys_; key < padded; ++key) weights.products[key] = weights.squares[key] = 0;
  std::optional<FlatFactors>& factors = factors_[static_cast<size_t>(row)];
  if (!sources_.mask || std::ranges::all_of(mask, [](double x) { return x < INFINITY; }))
    factors = weigh_flat_row(weights, rules_);
  std::fill(mask_.data() + visible, mask_.data() + padded, Real{});
  const int64_t used = factors ? padded : 0;
  std::fill(weights.products + used, weights.products + pitch_, Real{});
  std::fill(weights.squares + used, weights.squares + pitch_, 0.0F);
  std::fill(weights.of_sizes + used, weights.of_sizes + pitch_, 0.0F);
}

template <class Real>
bool FlatRows<Real>::mix_values() {
  const int64_t columns = problem_.value_depth;
  output_.resize(static_cast<size_t>(rows() * columns));
  size_sums_.resize(output_.size());
  square_sums_.resize(output_.size());
  for (int64_t key = 0; key < keys_; key += kKeysPerProduct) {
    const Gemm gemm{rows(), columns, std::min(kKeysPerProduct, keys_ - key), pitch_, columns, key == 0};
    if (!read_panels(sources_.v.values, key, gemm, false, Power::first)) return false;
    add_product(gemm, products_.data() + key, panels_.data(), output_.data());
    add_product(gemm, of_sizes_.data() + key, work_.data(), size_sums_.data());
    square_sizes(work_);
    add_product(gemm, squares_.data() + key, work_.data(), square_sums_.data());
  }
  return true;
}

template <class Real>
std::vector<QueryRange> FlatRows<Real>::rows_left() {
  std::vector<QueryRange> left;
  for (int64_t head = 0; head < heads_; ++head) {
    const std::span factors(factors_.data() + head * queries_, static_cast<size_t>(queries_));
    std::vector<QueryRange> ranges;
    for (int64_t query = first_query_; const auto& row : factors) {
      if (!row) {
        if (ranges.empty() || ranges.back().end != query)
          ranges.push_back({first_head_ + head, query, query});
        ++ranges.back().end;
      }
      ++query;
    }
    // Each range reads all the keys and values again, which costs as much as several rows.
    if (std::ssize(ranges) > ceil_div(queries_, 6)) {
      ranges = {{first_head_ + head, first_query_, first_query_ + queries_}};
      std::ranges::fill(factors, std::nullopt);
    }
    left.insert(left.end(), ranges.begin(), ranges.end());
  }
  return left;
}

// Neighbouring rows go together, since threads queue at the sink.
template <class Real>
void FlatRows<Real>::send(int64_t head, OutputSink& sink) {
  const int64_t columns = problem_.value_depth;
  const int64_t end = (head + 1) * queries_;
  sent_.resize(static_cast<size_t>(2 * queries_ * columns));
  double* const values = sent_.data();
  double* const bounds = values + queries_ * columns;
  for (int64_t first = head * queries_, row = first; first < end; first = ++row) {
    for (; row < end; ++row) {
      const std::optional<FlatFactors>& factors = factors_[static_cast<size_t>(row)];
      if (!factors) break;
      const int64_t at = row * columns;
      finish_flat_row(
          FlatSums<Real>{columns, output_.data() + at, size_sums_.data() + at, square_sums_.data() + at},
          *factors, values + (row - first) * columns, bounds + (row - first) * columns);
    }
    if (row == first) continue;
    const auto count = static_cast<size_t>((row - first) * columns);
    sink.values(0, position_of(first) * columns, {values, count}, {bounds, count});
  }
}

template class FlatRows<double>;
template class FlatRows<float>;

}  // namespace conform
