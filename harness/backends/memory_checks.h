// What a backend did to memory that it should have left alone, and whether it asked for the right outputs.
#pragma once

#include <span>

#include "harness/backends/task.h"
#include "harness/memory/arena.h"

namespace conform {

// Whether the answer describes only memory of the arena. A backend can corrupt its worker.
bool is_well_formed(const Call& call, const Answer& answer, const Arena& arena);

// Checks the guard bytes and gaps of every tensor and of scratch, and that the inputs are unchanged.
// These two throw BackendFault. Their precondition: is_well_formed.
void check_memory(const Graph& graph, std::span<const StagedTensor> inputs, const Call& call,
                  const Answer& answer, Arena& arena);

// The same for one input, where `memory` is the backend's copy of its allocation.
void check_input(const StagedTensor& input, const std::byte* memory, const std::string& name,
                 bool may_change);

// Checks the number, shapes, dtypes and layouts of the outputs. Precondition: the call is valid.
void check_output_shapes(const Task& task, const Call& call, const Answer& answer);

}  // namespace conform
