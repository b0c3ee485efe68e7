// The sums over keys in the bound of one output row.
#pragma once

#include <cstdint>

#include "references/operators/attention/key_weights.h"

namespace conform {

// Each has an entry per column of v. With o the row's output:
struct SpreadSums {
  double* certain;         // sum a(d) |v - o| + 2 min(p, tau) (|v| + |o|)
  double* worst;           // sum worst |v - o|
  double* likely_squares;  // sum (likely (v - o))^2
  double* absolute;        // sum p |v|
  double* squares;         // sum (p v)^2
};

// Adds the terms of `keys` keys, whose values are the dense rows of `v`.
void add_spread(const KeyWeights& weights, const double* v, int64_t keys, const double* output,
                int64_t columns, double tau, const SpreadSums& sums);

}  // namespace conform
