// Whether a backend's outputs are memory of their own, where they must be.
#pragma once

#include "harness/backends/task.h"

namespace conform {

// Fails the result at the first overlap that the formula does not allow. Precondition: the call is valid.
void check_overlaps(const Task& task, Response& response);

}  // namespace conform
