// A run as JUnit XML, for the test views of CI systems.
#pragma once

#include <string>

#include "reports/results.h"

namespace conform {

// A suite for each backend, and a test for each result. It has a failure if and only if the run
// failed: reasons that no result shows, such as an interruption, make a failed test of their own.
std::string render_junit(const Run& run);

}  // namespace conform
