// Runs each case on the variants that it can tell from the plain implementation.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/search/audit/plugin.h"

namespace conform {

struct Attempt {
  const Variant* variant = nullptr;
  std::optional<FailureKind> failure;
  std::string message;
  std::optional<double> budget_used;
  bool is_sampled = false;  // A cause was sought for it.
  std::string cause_id;
  std::string cause;
};

inline Attempt attempt_of(const Variant& variant, const Judgement& judgement) {
  return {&variant, judgement.kind, judgement.message, judgement.budget_used};
}

// Whether a case tells a fault from the plain implementation.
bool catches(const Attempt& fault, const Attempt& plain);

struct CaseAttempts {
  std::string left_out;  // Why the case was not run, if so.
  Attempt plain;  // It has no variant if nothing could be tried, as when the call of a formula is invalid.
  bool plain_is_zeros = false;
  std::string inconclusive;       // Why a pass shows nothing, if so. A failure still counts.
  std::vector<Attempt> attempts;  // Of the variants whose condition it meets.
};

bool has_operator(const Case& problem, const Variant& variant);

// An entry per case. `catalogue` is all of the plugin's, and tells which cases are not for it.
// Throws Interrupted. `on_case` is called from one thread at a time.
std::vector<CaseAttempts> try_variants(const std::vector<Case>& cases, std::span<const Variant> variants,
                                       std::span<const Variant> catalogue, const RunOptions& options,
                                       const std::function<void()>& on_case);

// Runs up to `most` of each fault's cases with wrong values again, evenly spread, and seeks their causes.
// Throws Interrupted.
void sample_causes(const std::vector<Case>& cases, int64_t most, const RunOptions& options,
                   std::vector<CaseAttempts>& tried);

}  // namespace conform
