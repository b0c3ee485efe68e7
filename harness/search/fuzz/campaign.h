// Running many random problems.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "harness/backends/backend.h"
#include "harness/search/fuzz/generate.h"
#include "reports/results.h"

namespace conform {

struct FuzzCounts {
  int64_t passed = 0;
  int64_t rejected = 0;  // Invalid calls, as they must be.
  int64_t unsupported = 0;
  int64_t failed = 0;
};

struct FuzzFailure {
  int64_t index;  // As ProblemGenerator::problem counts.
  Case problem;
  Result result;
};

struct Campaign {
  std::map<std::string, FuzzCounts> counts;  // By operator.
  int64_t done = 0;
  int64_t inconclusive = 0;  // These are in no count.
  int64_t elements_compared = 0;
  std::vector<FuzzFailure> failures;  // The smallest problems first, whatever order they finished in.
  std::string stopped_early;          // Why, or empty.
};

// Gets each batch before it runs.
using OnDrawn = std::function<void(const std::vector<Case>&)>;

// Runs the first `count` problems on clones of the backend. `on_progress` is called after each, one at a
// time.
Campaign run_campaign(const ProblemGenerator& generator, int64_t count, const Backend& backend,
                      const RunOptions& options, const OnDrawn& on_drawn,
                      const std::function<void(const Campaign&)>& on_progress);

}  // namespace conform
