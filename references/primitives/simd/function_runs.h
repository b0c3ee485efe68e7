// A monotone function of a run of elements, with its error.
#pragma once

#include <cstdint>
#include <string_view>

#include "references/primitives/simd/bounded_runs.h"

namespace conform {

// In place, and within 2e-14. NaN where it cannot promise that.
using FunctionOnRuns = void (*)(double* values, int64_t count);

// Null for a function that has no SIMD form.
FunctionOnRuns function_on_runs(std::string_view name);

// A kernel's own error is min(relative + growing |x|, most_relative) |y| + absolute.
struct FunctionError {
  double relative;
  double growing;
  double most_relative;
  double absolute;
  bool is_from_zero_up;  // No kernel's x is negative.
  bool grows_faster;     // It moves more above x than below, as exp does.
};

// As the rules of bounded_runs.h.
bool function_run(FunctionOnRuns f, const BoundedRun& x, int64_t count, const FunctionError& own,
                  const Planes<double>& out);

}  // namespace conform
