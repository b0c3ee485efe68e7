// The message that asks a worker to compute a graph.
#pragma once

#include <span>

#include "harness/backends/protocol.h"
#include "harness/memory/staged_tensor.h"
#include "references/formula/graph.h"

namespace conform {

// Lays the inputs out in the arena one after another. Precondition: with `as_graph` false, there is one node.
Call make_call(const Graph& graph, const Inference& inference, std::span<const StagedTensor> inputs,
               bool as_graph, int64_t guard_bytes);

}  // namespace conform
