// What adding up a row's weighted values can lose, in the full bound and in the diffuse one.
#pragma once

#include "references/core/precision.h"

namespace conform {

// Relative, for random values: 3h + 2 c(Sk).
inline double likely_key_sum_error(const Precision& precision, int64_t keys) {
  return 3 * precision.h + 2 * random_sum_factor(precision, keys);
}

// Each product of a weight and a value may underflow the accumulator.
inline double key_sum_underflow(const Precision& precision, int64_t keys) {
  return static_cast<double>(keys) * precision.accumulator.smallest_subnormal();
}

}  // namespace conform
