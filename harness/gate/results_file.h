// A results file on disk.
#pragma once

#include <string>

#include "reports/results.h"

namespace conform {

// Over two million results.
inline constexpr int64_t kMostResultsBytes = int64_t{2} << 30;

// Where the journal of a run that writes this report lies by default.
std::string journal_beside(const std::string& report);

// Throws InputError, also if the last run that was to write the file has not done so.
Run read_results_file(const std::string& path);

}  // namespace conform
