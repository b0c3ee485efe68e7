// A backend that runs in worker processes, on one device or on several.
#pragma once

#include "harness/backends/backend.h"
#include "harness/backends/backend_spec.h"

namespace conform {

// Starts it, having loaded it once on each of its devices. Throws BackendUnavailable, InputError or
// Interrupted.
std::unique_ptr<Backend> open_worker_backend(const BackendSpec& spec, double timeout_seconds);

// Stands in for one that could not be loaded. Its `start` throws `reason`.
std::unique_ptr<Backend> abandoned_backend(const BackendSpec& spec, const std::string& reason);

}  // namespace conform
