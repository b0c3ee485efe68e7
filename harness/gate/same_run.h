// Whether results may stand together as one run's.
#pragma once

#include <optional>
#include <string>

#include "reports/results.h"

namespace conform {

// The first difference in what was run or how it was judged: "the seed is 1, not 0". The timeout may differ.
std::optional<std::string> find_difference(const Run& run, const Run& expected);
// Only a difference that changes a case's inputs or its bound.
std::optional<std::string> find_incomparable(const Run& run, const Run& expected);

// The first difference in a backend's name and version. One that never gave them differs from none.
std::optional<std::string> find_difference(const BackendInfo& backend, const BackendInfo& expected);

// The name of a file that both have loaded, in different versions.
std::optional<std::string> find_changed_file(const BackendInfo& backend, const BackendInfo& expected);

// Puts the results in case order, and then in the order of the run's backends.
void sort_results(Run& run);

}  // namespace conform
