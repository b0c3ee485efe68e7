// The smallest case that fails on a backend in the same way as a given one.
#pragma once

#include <cstdint>
#include <functional>

#include "harness/backends/backend.h"
#include "harness/suite/case.h"
#include "reports/results.h"

namespace conform {

struct TestMode {
  bool explains = true;  // Looks for the cause of a failure.
  bool is_fresh = true;  // Starts a process that no earlier case has touched, which later tests go on in.
};

// The case's result. Throws Interrupted.
using Tester = std::function<Result(const Case&, TestMode)>;

// Runs cases on clones of the backend, which must outlive it.
Tester tester_of(const Backend& backend, const RunOptions& options);

struct ShrinkSettings {
  uint64_t seed = 0;                         // Of the inputs.
  double seconds = 0;                        // No run starts after this long.
  std::function<void(const Case&)> on_step;  // May be empty.
};

struct Shrunk {
  enum class End : uint8_t { minimal, out_of_time, interrupted };

  Case problem;
  Result result;
  End end = End::minimal;
  int64_t runs = 0;
  bool depends_on_history = false;  // A smaller case failed only after earlier calls, or only by chance.
};

// Unless it is interrupted, the result has failed in a fresh process. Known answers are left out, and so is
// the expected fusion unless that is what failed. Precondition: `failure` is the case's result in a fresh
// process.
Shrunk shrink(const Case& problem, const Result& failure, const Tester& test, const ShrinkSettings& settings);

}  // namespace conform
