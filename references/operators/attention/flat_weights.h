// One query's weights for the flat form of the bound, which docs/numerics.md derives.
#pragma once

#include <cstdint>
#include <optional>

#include "references/primitives/sum_error.h"

namespace conform {

// Rows are padded with hidden keys to a multiple of this.
inline constexpr int64_t kFlatKeyMultiple = 16;

// Each has an entry per key. The weights are not divided by their total.
template <class Real>
struct FlatRow {
  int64_t keys;
  const Real* mask;  // To be added; -inf hides a key. Never NaN or +inf.
  Real* products;    // q.k, which becomes the weight of v.
  float* squares;    // The sum of (q k)^2, which becomes the weight of v^2.
  float* of_sizes;   // Becomes the weight of |v|.
  float* work;
};

struct FlatRules {
  double scale;
  int64_t depth;
  RandomSumError product_error;
  double of_score;  // The error of forming a score, for each unit of 1 + |mask| + |s - max s|.
  double key_sum_error;
  double underflow;
  Precision precision;
};

// With o = sum (weight v) / total, the bound is
// of_sizes sum (weight |v|) + of_rss sqrt(sum (weight v^2)) + of_output |o| + underflow.
struct FlatFactors {
  double total;
  double of_sizes;
  double of_rss;
  double of_output;
  double underflow;
};

// Nothing if a few keys hold the weight or a score's error is large. The form would then be loose, and the
// row's entries are rubbish.
std::optional<FlatFactors> weigh_flat_row(const FlatRow<double>& row, const FlatRules& rules);
std::optional<FlatFactors> weigh_flat_row(const FlatRow<float>& row, const FlatRules& rules);

// The three weighted sums over a row's keys. Each has an entry per column of v.
template <class Real>
struct FlatSums {
  int64_t columns;
  const Real* values;
  const float* sizes;
  const float* squares;
};

void finish_flat_row(const FlatSums<double>& sums, const FlatFactors& factors, double* values,
                     double* bounds);
void finish_flat_row(const FlatSums<float>& sums, const FlatFactors& factors, double* values, double* bounds);

}  // namespace conform
