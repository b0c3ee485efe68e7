// Keeps from a backend the later operators, keywords and dtypes that it does not declare.
#pragma once

#include <optional>
#include <string>

#include "harness/backends/backend_spec.h"
#include "harness/backends/protocol.h"
#include "references/formula/graph.h"

namespace conform {

// If the graph has one: why it is unsupported, and how the backend would declare it.
std::optional<std::string> first_undeclared(const Graph& graph, const Inference& inference,
                                            const Capabilities& backend, const BackendSpec& spec);

}  // namespace conform
