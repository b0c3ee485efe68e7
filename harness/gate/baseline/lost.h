// Finds the lines of a baseline whose cases are gone from the suite, and not merely left out of a run.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/gate/baseline/baseline.h"

namespace conform {

// Only lines for the run's backends, and none that a case which was not selected might match. `selected` has
// the ids of all the shards' cases. Without it the results give them, if the run is whole and complete.
std::vector<BaselineNote> find_lost(const Baseline& baseline, const Run& run,
                                    std::span<const std::string> selected = {});

}  // namespace conform
