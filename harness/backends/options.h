// How a run treats its cases.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/judge/judge.h"

namespace conform {

inline constexpr int64_t kDefaultGuardBytes = 4096;
inline constexpr double kDefaultTimeoutSeconds = 60;

struct RunOptions {
  uint64_t seed = 0;
  int jobs = 1;
  int threads = 1;  // For the references of all jobs together.
  double timeout_seconds = kDefaultTimeoutSeconds;
  int64_t guard_bytes = kDefaultGuardBytes;
  bool fail_fast = false;
  bool single_call = false;    // Leave out the calls that look for stale and varying results.
  bool deterministic = false;  // These two are as in JudgeOptions.
  double explain_seconds = kDefaultExplainSeconds;
  ToleranceTable tolerances;
  std::optional<std::string> debugger;  // As in BackendSpec.
};

}  // namespace conform
