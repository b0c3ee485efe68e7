// The faults of an operator that the plugin lacks: the mutations of its formula. No kernel runs. What one
// with the mistake would return is worked out here, and judged as a backend's output is.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "harness/search/audit/attempts.h"

namespace conform {

// Whether some node's operator is a file's own, or a stock one of which the plugin has no variant.
bool needs_mutations(const Case& problem, std::span<const Variant> catalogue);

// For each case that needs them, the mutations of those operators, once each. A branch of a formula that no
// case takes is a fault too, which nothing reaches. Throws Interrupted.
std::vector<Variant> mutations_for(const std::vector<Case>& cases, std::span<const Variant> catalogue);

// Tries zeros, and those of `variants` that are mutations and not `caught`.
CaseAttempts try_mutations(const Case& problem, std::span<const Variant> variants,
                           const std::set<const Variant*>& caught, const RunOptions& options);

}  // namespace conform
