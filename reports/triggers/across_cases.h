// What a run's failures show together, and beside its passes, that none shows alone.
#pragma once

#include <vector>

#include "reports/failure_groups.h"

namespace conform::triggers {

// Joins the groups that are one fault, and says of each what separates it from the passes.
std::vector<FailureGroup> compare_across_cases(std::vector<FailureGroup> by_cause, const Run& run);

}  // namespace conform::triggers
