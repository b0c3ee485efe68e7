// Finds out whether a kernel that failed reads its output or its scratch before it has written them.
#pragma once

#include "harness/backends/backend.h"

namespace conform {

// Calls the backend again with finite numbers in place of the poison. If that shows such a read, it becomes
// the result's cause, and its elements are no longer called unwritten. Precondition: it has been judged.
void look_for_early_reads(const Task& task, Backend& backend, const RunOptions& options, Response& response);

}  // namespace conform
