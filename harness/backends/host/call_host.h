// One call of a backend, with conform's side of ConformHost.
#pragma once

#include <conform/backend.h>

#include "harness/backends/host/device_mirror.h"
#include "harness/backends/protocol.h"
#include "harness/memory/arena.h"

namespace conform {

// For Python backends, which alone can return memory of their own choice. `output` overlaps the input whose
// ConformTensor has that address, or if it is 0, the output `other`.
void report_overlap(const ConformHost* host, size_t output, uintptr_t input, size_t other);

// For Python backends too. A plugin that fails is always restarted.
void report_health(const ConformHost* host, Health health);

// When this returns, the arena holds all that the backend wrote.
Answer run_call(const ConformBackend& backend, const Call& call, Arena& arena, DeviceMirror& mirror);

}  // namespace conform
