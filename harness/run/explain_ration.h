// One fault can fail hundreds of a typical call's variations, and a few of them are enough to find its cause.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "harness/backends/options.h"
#include "harness/suite/vary/typical_call.h"

namespace conform {

// Any thread may use it.
class ExplainRation {
 public:
  // With less time to look for a cause, once enough of the case's siblings have failed.
  RunOptions options_for(const Case& problem, RunOptions options) {
    const std::lock_guard lock(mutex_);
    if (is_variation(problem) && failures_[problem.name] >= kFullSearches)
      options.explain_seconds *= kLaterShare;
    return options;
  }

  void count_failure(const Case& problem) {
    const std::lock_guard lock(mutex_);
    ++failures_[problem.name];
  }

 private:
  static constexpr int kFullSearches = 12;
  static constexpr double kLaterShare = 0.02;

  std::mutex mutex_;
  std::map<std::string, int> failures_;  // By name.
};

}  // namespace conform
