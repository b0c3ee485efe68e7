// What a results file says of a run before it has any result.
#pragma once

#include "harness/backends/backend.h"
#include "harness/commands/shared_options.h"
#include "reports/results.h"

namespace conform {

Run describe_run(const RunArguments& arguments, const LoadedSuite& suite);

// Starts it, and says so if it is unavailable.
BackendInfo describe_backend(Backend& backend);

}  // namespace conform
