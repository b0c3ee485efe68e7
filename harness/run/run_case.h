// One case on every backend of a run.
#pragma once

#include <span>
#include <vector>

#include "harness/backends/backend.h"
#include "harness/backends/options.h"
#include "harness/run/recheck.h"
#include "harness/suite/case.h"
#include "reports/results.h"

namespace conform {

// A result per backend. The inputs are made once, and the reference runs once, if any backend gave outputs.
// With `rechecks`, a failure may be run again for its cause. Throws Interrupted.
std::vector<Result> run_case(const Case& problem, const Backends& backends, const RunOptions& options,
                             Rechecks* rechecks = nullptr);

// The same for a task, which may be one node of a case.
std::vector<Response> call_and_judge(const Task& task, std::span<Backend* const> backends,
                                     const RunOptions& options);

// For a result that has checked nothing in the end.
void forget_comparisons(Judgement& judgement);

}  // namespace conform
