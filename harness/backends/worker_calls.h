// The calls that a worker gets for one task, and every check of them that needs no reference.
#pragma once

#include "harness/backends/task.h"
#include "harness/backends/worker.h"

namespace conform {

// Starts the worker unless it is running, and throws as that does. Precondition: it takes graphs or the task
// has one node.
Response call_worker(Worker& worker, const Task& task, const RunOptions& options);

}  // namespace conform
