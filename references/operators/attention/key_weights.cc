#include "references/operators/attention/key_weights.h"

#include <algorithm>
#include <cmath>

#include "references/primitives/simd/vector_math.h"

namespace conform {
namespace {

constexpr double kHidden = -std::numeric_limits<double>::infinity();

double score_of(const ScoreRow& row, double scale, size_t j) {
  return row.mask[j] == kHidden ? kHidden : scale * row.product[j] + row.mask[j];
}

RowKind classify(const ScoreRow& row, double scale, double largest) {
  bool any_attended = false;
  bool any_undefined = false;
  for (size_t j = 0; j < row.product.size(); ++j) {
    const bool attended = row.mask[j] != kHidden;
    if (attended && (std::isnan(row.product[j]) || std::isnan(row.mask[j]))) return RowKind::not_a_number;
    const bool in_range = row.absolute[j] * std::max(std::abs(scale), 1.0) <= largest;
    any_attended = any_attended || attended;
    any_undefined = any_undefined || !in_range || (attended && std::isinf(row.mask[j]));
  }
  if (any_undefined) return RowKind::undefined;
  return any_attended ? RowKind::weighted : RowKind::empty;
}

// Replaces each score's error d with the most that it can move that key's probability.
template <class LogProbability>
void errors_to_movements(std::span<const double> p, double* d, const LogProbability& log_p) {
  double least_total = 0;
  for (size_t j = 0; j < p.size(); ++j) least_total += p[j] > 0 ? p[j] * exp_minus_at_least(d[j]) : 0;
  const double scale = 1 / std::max(least_total, 1e-300);
  for (size_t j = 0; j < p.size(); ++j) {
    // A probability that underflowed can still matter if its score's error is as large.
    const double growth = d[j] < 100 ? p[j] * expm1_at_most(d[j]) : std::exp(log_p(j) + d[j]);
    d[j] = std::min(1.0, growth * scale);
  }
}

}  // namespace

RowKind weigh_keys(const ScoreRow& row, double scale, const SumError& product_error,
                   const Precision& precision, const KeyWeights& out) {
  const size_t keys = row.product.size();
  for (double* weights : {out.probability, out.accumulated, out.worst, out.likely})
    std::fill_n(weights, keys, 0);
  const RowKind kind = classify(row, scale, precision.accumulator.largest());
  if (kind != RowKind::weighted) return kind;

  const std::span<double> p(out.probability, keys);
  double top = kHidden;
  for (size_t j = 0; j < keys; ++j) {
    p[j] = score_of(row, scale, j);
    top = std::max(top, p[j]);
  }
  const double size = std::abs(scale);
  for (size_t j = 0; j < keys; ++j) {
    p[j] -= top;
    if (p[j] == kHidden) continue;
    const SumError sum_error = product_error.with(pattern_of_products(row.of_query, row.of_keys[j]));
    out.accumulated[j] = size * sum_error({row.product[j], row.absolute[j], row.squares[j]}) +
                         4 * precision.u * (1 + std::abs(row.mask[j]) - p[j]);
    out.worst[j] = 2 * precision.h * size * row.absolute[j];
    out.likely[j] = precision.h * size *
                    std::max(std::sqrt(row.squares[j]), row.is_random ? 0 : std::abs(row.product[j]) / 2);
  }
  exponentiate(p);
  const double total = sum_of(p);
  for (double& probability : p) probability /= total;

  const auto log_p = [&](size_t j) { return score_of(row, scale, j) - top - std::log(total); };
  errors_to_movements(p, out.accumulated, log_p);
  if (precision.h > 0) {
    errors_to_movements(p, out.worst, log_p);
    errors_to_movements(p, out.likely, log_p);
  }
  return kind;
}

}  // namespace conform
