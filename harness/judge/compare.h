// The rule by which one element passes, and a vectorised screen for blocks in which all do.
#pragma once

#include <cstdint>
#include <span>

#include "harness/judge/tolerance.h"

namespace conform {

struct ElementVerdict {
  bool passes = false;
  double allowed = 0;  // The largest passing distance from the exact value.
  double ratio = 0;    // Error/bound, beyond correct rounding. Over 1 exactly if it fails.
};

// The plain form of the rule. `bound` is as OutputSink::values gives it.
ElementVerdict judge_element(double got, double exact, double bound, DType dtype, const Tolerance& tolerance);

struct Screen {
  bool all_pass = false;  // If not, the other members mean nothing and judge_element must decide.
  double ratio = 0;       // The largest error/bound.
  // For the RMS test: the sum of err^2 / (ulp^2/12 + (B/8)^2) over the elements whose bound is not 0.
  double rms_sum = 0;
  int64_t rms_count = 0;
};

// Agrees with judge_element under the default tolerance wherever it says that all pass. It is quicker
// if it is given the ratio of earlier blocks, which is then the least that it returns.
Screen screen_block(const double* got, std::span<const double> exact, const double* bounds, DType dtype,
                    bool with_rms = true, double least_ratio = 0);

// For the bias test: errors in ulps, away from zero and capped at one.
struct OutwardErrors {
  double total = 0;
  int64_t count = 0;
};

// Of the elements whose exact size is at least `least`. Precondition: that is in the format's normal range.
OutwardErrors outward_errors(const double* got, std::span<const double> exact, double least,
                             const FloatFormat& format);

}  // namespace conform
