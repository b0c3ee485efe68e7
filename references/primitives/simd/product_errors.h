// SumError's rule on a row of a product of exact operands, whose sizes were summed in f32.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "references/primitives/simd/bounded_runs.h"
#include "references/primitives/sum_error.h"

namespace conform {

// The Pattern of each column, member by member.
struct ColumnPatterns {
  explicit ColumnPatterns(std::span<const Pattern> patterns);

  std::vector<double> alike;  // See alike_share.
  std::vector<double> order;
  std::vector<double> mean;
  std::vector<double> lost;
  std::vector<double> rms;
  std::vector<double> spread;
};

// The members of TermSums, with an entry per column.
template <class Real>
struct ProductRow {
  const Real* sum;
  const Real* largest_partial;
  const float* squares;   // Null to estimate them from the patterns.
  const float* absolute;  // Null if the worst case cannot be the smaller bound.
  double margin;          // For the last two. See f32_margin.
  Pattern pattern;
};

void bound_products(const ProductRow<double>& row, const ColumnPatterns& columns, const SumRules& rules,
                    const Planes<double>& out);
void bound_products(const ProductRow<float>& row, const ColumnPatterns& columns, const SumRules& rules,
                    const Planes<double>& out);

// largest[i] = max(largest[i], |sums[i]|), or largest[i] for NaN.
void keep_largest_sizes(const double* sums, int64_t count, double* largest);
void keep_largest_sizes(const float* sums, int64_t count, float* largest);

}  // namespace conform
