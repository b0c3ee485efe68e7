// The backend of a run that names none.
#pragma once

#include "harness/backends/backend.h"

namespace conform {

// Starts the first of the installation's defaults that opens, and prints which, and why not those before it.
// The last needs no device, and never stands in for one that is there but cannot be used. Throws as
// open_backend does.
std::unique_ptr<Backend> open_default_backend(const std::vector<Case>& cases, const RunOptions& options);

}  // namespace conform
