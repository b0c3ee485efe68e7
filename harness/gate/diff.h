// Compares two runs. Baselines play no part: xfail counts as a failure, and xpass as a pass.
#pragma once

#include "reports/diff.h"

namespace conform {

inline constexpr double kDefaultMargin = 0.1;

// Backends are paired by label, or with each other if each run has one. A pass is less accurate if its worst
// error/bound has doubled, and grown by more than `margin`. severity.h says when a failure is worse.
Diff diff_runs(const Run& before, const Run& after, double margin = kDefaultMargin);

}  // namespace conform
