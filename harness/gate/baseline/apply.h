// Compares results with a baseline.
#pragma once

#include <span>
#include <string>

#include "harness/gate/baseline/matcher.h"

namespace conform {

// Gives the result the status that it would have with no baseline.
void forget_baseline(Result& result);

class BaselineJudge {
 public:
  // `today` is YYYY-MM-DD.
  BaselineJudge(Baseline baseline, std::string path, std::string today);
  BaselineJudge(const BaselineJudge&) = delete;
  BaselineJudge& operator=(const BaselineJudge&) = delete;

  // Sets the status and Result::baseline, in place of what any earlier baseline set.
  void judge(Result& result) const;

  // What the baseline comes to over the whole run. `selected` is as for find_lost.
  [[nodiscard]] BaselineUse summarise(const Run& run, std::span<const std::string> selected = {}) const;

 private:
  [[nodiscard]] bool has_expired(const KnownFailure& entry) const;
  [[nodiscard]] BaselineMatch match_with(const EntryHit& hit, BaselineOutcome outcome,
                                         std::string message = "") const;
  [[nodiscard]] BaselineMatch match_with_expired(const EntryHit& hit) const;
  [[nodiscard]] BaselineMatch judge_severity(const Result& result, const std::vector<EntryHit>& hits) const;
  [[nodiscard]] BaselineMatch judge_failure(const Result& result, const std::vector<EntryHit>& hits) const;
  [[nodiscard]] std::optional<BaselineMatch> judge_pass(const std::vector<EntryHit>& hits) const;
  [[nodiscard]] std::optional<BaselineMatch> judge_inconclusive(const std::vector<EntryHit>& hits) const;
  [[nodiscard]] std::optional<BaselineMatch> judge_unsupported(const Result& result,
                                                               const std::vector<EntryHit>& hits) const;
  void count_support(const Run& run, BaselineUse& use) const;

  Baseline baseline_;
  BaselineMatcher matcher_;
  std::string path_;
  std::string today_;
};

}  // namespace conform
