// From many failures to one shrunk case for each fault.
#pragma once

#include <functional>
#include <vector>

#include "harness/search/fuzz/campaign.h"
#include "harness/search/shrink/shrink.h"
#include "harness/search/shrink/symptom.h"

namespace conform {

// What sets a case apart from the plainest of its operators, such as "matmul", "matmul.b is strided" or "an
// empty tensor". Shrinking removes those that a fault does not need, so a problem that has all the features
// of a shrunk case is likely to meet the same fault.
using Features = std::set<std::string>;

Features features_of(const Case& problem);

struct FuzzFinding {
  enum class State : uint8_t {
    shrunk,
    partly_shrunk,  // Time ran out, or the run was interrupted.
    flaky,          // It did not fail in a fresh process. The problem is as it was drawn.
  };

  Case problem;
  Result result;
  State state = State::shrunk;
  Symptom symptom;
  Features features;
  int64_t failures = 1;  // Of which it is the example.
};

// Every failure counts toward one finding, even after an interrupt. `on_finding` gets all so far.
std::vector<FuzzFinding> triage(const std::vector<FuzzFailure>& failures, const Backend& backend,
                                const RunOptions& options, double seconds_each,
                                const std::function<void(const std::vector<FuzzFinding>&)>& on_finding);

}  // namespace conform
