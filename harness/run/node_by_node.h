// A graph on a backend that takes single operators.
#pragma once

#include "harness/backends/backend.h"

namespace conform {

// What comes before the message of a result whose `node` is this one.
std::string node_prefix(const Node& node);

// Each node reads the backend's own earlier outputs and is judged on them. So the node that is named is
// the one at fault, and no bound has to grow along the graph.
Result run_node_by_node(const Task& task, Backend& backend, const RunOptions& options);

}  // namespace conform
