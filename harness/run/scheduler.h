// Runs cases in parallel jobs, each with its own clone of every backend.
#pragma once

#include <functional>
#include <vector>

#include "harness/run/run_case.h"

namespace conform {

// Throws InputError if a case cannot fit in this machine's memory.
void require_memory_for(const std::vector<Case>& cases, size_t backends);

// Fills in the run's results, why it stopped early if it did, and which backends became unavailable.
// `backends` become the first job's. `on_result` is called for one result at a time, as each comes.
void run_cases(const std::vector<Case>& cases, Backends backends, const RunOptions& options,
               const std::function<void(const Case&, Result&)>& on_result, Run& run);

}  // namespace conform
