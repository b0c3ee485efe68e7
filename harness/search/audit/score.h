// What an audit found. It refers to the cases, the variants and the attempts.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/search/audit/attempts.h"

namespace conform {

enum class FaultStatus : uint8_t { caught, missed, no_case, needs_huge_tier, unchanged };

struct FailedAttempt {
  const Case* problem;
  const Attempt* attempt;
};

// How a sample of wrong outputs was explained.
struct CauseScore {
  int64_t sampled = 0;
  int64_t correct = 0;
  int64_t lookalikes = 0;
  std::map<std::string, int64_t> counts;  // By cause id.
};

struct VariantScore {
  const Variant* variant = nullptr;
  int64_t operator_cases = 0;
  int64_t reached = 0;                       // The cases that meet its condition.
  std::vector<const Case*> failed;           // For a fault, the cases that catch it.
  FaultStatus status = FaultStatus::caught;  // For a fault.
  double worst_error_ratio = 0;              // Error over bound, for a correct variant.
  CauseScore causes;
};

// The ids of the cases that cannot tell an output of zeros from the right one.
struct ZeroPasses {
  std::vector<std::string> vacuous;  // The right answer is not zeros.
  std::vector<std::string> zero_answer;
  std::vector<std::string> empty;
  std::vector<std::string> invalid;
};

using CaseReasons = std::vector<std::pair<std::string, std::string>>;  // An id, and why.

struct Audit {
  uint64_t seed = 0;
  Tier tier = Tier::full;
  std::string tolerance;
  int64_t cases_run = 0;
  double seconds = 0;
  std::vector<VariantScore> faults;
  std::vector<VariantScore> correct;  // The plain implementation first.
  std::vector<FailedAttempt> false_alarms;
  std::vector<FailedAttempt> wrong_causes;  // Each names a mistake that its fault does not make.
  std::optional<ZeroPasses> zeros;          // If they were tried.
  CaseReasons left_out;
  CaseReasons inconclusive;

  CauseScore causes;           // Of all faults together.
  int64_t sampled_faults = 0;  // Those with wrong values.
  int64_t explained = 0;       // On at least half of their sample.
  int64_t explained_once = 0;

  [[nodiscard]] int64_t count(FaultStatus status) const;
  // Why the audit fails, if it does.
  [[nodiscard]] std::vector<std::string> findings() const;
};

Audit score_audit(const std::vector<Case>& cases, const std::vector<CaseAttempts>& tried,
                  std::span<const Variant> variants, Tier tier);

}  // namespace conform
