// The message that asks a worker to compute a graph.
#pragma once

#include "harness/backends/protocol.h"
#include "harness/backends/task.h"

namespace conform {

// Lays the inputs' allocations out in the arena one after another. Precondition: with `as_graph` false, there
// is one node.
Call make_call(const Task& task, bool as_graph, int64_t guard_bytes);

}  // namespace conform
