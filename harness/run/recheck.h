// Causes that lie outside a call's values: an earlier call, or inputs that share memory. Each is found by
// running a failed case again without it.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "harness/backends/backend.h"

namespace conform {

// Whether a cause's id is one of these.
bool is_found_by_recheck(std::string_view cause_id);

// Starting a process can take seconds, so this rations them over a run. Any thread may use it.
class Rechecks {
 public:
  struct Failure {
    const Task& task;
    Backend& backend;
    bool was_used;  // Its process had answered calls before the task's.
    Result& result;
  };

  // Gives the result such a cause, if it has one. It never changes the verdict. Throws Interrupted.
  void find_cause(const Failure& failure, const RunOptions& options);

 private:
  enum class Check : uint8_t { storage, earlier_call, history };
  struct Spent {
    double seconds = 0;
    double seconds_in_vain = 0;
    std::map<std::string, int> tries_in_vain;  // By operator.
  };

  // Whether it found the cause. Nothing if the ration is used up.
  std::optional<bool> run_rationed(Check check, const Failure& failure, const RunOptions& options);

  std::mutex mutex_;
  std::map<std::pair<std::string, Check>, Spent> spent_;  // By backend.
};

}  // namespace conform
