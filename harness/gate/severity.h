// How bad a failure is, and whether one is clearly worse than another. Baselines and `diff` share the rule.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reports/results.h"

namespace conform {

inline constexpr std::string_view kOtherOutputs = "*";
inline constexpr int64_t kAnyCount = INT64_MAX;

// What is wrong in one output.
struct OutputErrors {
  std::string output;  // Or kOtherOutputs.
  int64_t wrong = kAnyCount;
  double error = INFINITY;  // The largest among the finite elements, rounded up. Infinite if it is not known.
  int64_t nonfinite = 0;    // Among the wrong: the value or the right one is NaN or infinite.
  int64_t unwritten = 0;    // Among the wrong.

  // A baseline records neither of these.
  int64_t elements = 0;
  std::optional<ErrorMap::Unit> unit;
};

// An output that it does not have is right. Empty if nothing is known.
using Severity = std::vector<OutputErrors>;

// Empty unless the failure is in the values.
Severity severity_of(const Result& result);

// The outputs that are worse than run-to-run noise explains. None if either severity is empty.
std::vector<std::string> worse_outputs(const Severity& before, const Severity& after);

// "y had 2 wrong elements (error/bound up to 64), and now has 160 of 160 (160 NaN or infinite)"
std::string contrast_outputs(const Severity& before, const Severity& after,
                             const std::vector<std::string>& outputs);

// `before`, raised in the outputs in which `after` is worse.
Severity raised_to(Severity before, const Severity& after);

}  // namespace conform
