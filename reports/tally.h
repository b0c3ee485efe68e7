// Counts over a set of results, and the sentences that the reports make of them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reports/results.h"

namespace conform {

// In the order in which counts are shown.
inline constexpr std::array kShownStatuses = {Status::pass,        Status::fail,  Status::inconclusive,
                                              Status::unsupported, Status::xfail, Status::xpass};

struct Tally {
  std::array<int64_t, kShownStatuses.size()> by_status{};
  int64_t total = 0;
  int64_t lost_support = 0;           // Among the unsupported.
  int64_t known_inconclusive = 0;     // Among the inconclusive.
  int64_t passes_with_unjudged = 0;   // Among the passes, expected or not.
  int64_t refusal_passes = 0;         // Likewise: an invalid call was rejected.
  int64_t empty_passes = 0;           // Likewise: the outputs have no elements.
  int64_t worse = 0;                  // Among the failures: a baseline knows a milder one.
  int64_t outputs_compared = 0;       // Not by results that are inconclusive or compared no element.
  std::optional<double> worst_ratio;  // Error/bound among the passes: a failure's would hide theirs.

  void add(const Result& result);
  int64_t operator[](Status status) const { return by_status.at(static_cast<size_t>(status)); }
};

Tally tally_of(const Run& run);
Tally tally_of(const Run& run, const std::string& backend);

// Those of which every case was unsupported, in alphabetical order.
std::set<std::string> operators_not_taken(const Run& run, const std::string& backend);

// Passed, failed, and any other that occurs.
std::vector<Status> statuses_to_show(const Tally& tally);

// "12 passed, 0 failed, 3 unsupported"
std::string describe(const Tally& tally);

// "CASE would fail if all outputs were off by 0.4% or more", or empty if none of the backend's passes has a
// sharpness.
std::string describe_least_sensitive_pass(const Run& run, const std::string& backend);

// Sentences on what the run left unchecked, and on its baselines. They matter even if it passed.
std::vector<std::string> caveats_of(const Run& run);

}  // namespace conform
