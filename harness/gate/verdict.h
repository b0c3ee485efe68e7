// Decides whether a run passed.
#pragma once

#include "reports/results.h"

namespace conform {

// A run passes if it is complete, no result is unexpected, each inconclusive one is allowed or known, its
// baselines are in order, and every backend had an element compared. One of several shards need not have
// compared one, if its results are saved, since the merge decides that.
Verdict verdict_of(const Run& run, bool is_saved = true);

// Whether every selected case has a result on every backend.
bool is_complete(const Run& run);

bool has_unavailable_backend(const Run& run);

}  // namespace conform
