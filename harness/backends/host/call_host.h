// One call of a backend, with conform's side of ConformHost.
#pragma once

#include <conform/backend.h>

#include "harness/backends/host/device_mirror.h"
#include "harness/backends/protocol.h"
#include "harness/memory/arena.h"

namespace conform {

// When this returns, the arena holds all that the backend wrote.
Answer run_call(const ConformBackend& backend, const Call& call, Arena& arena, DeviceMirror& mirror);

}  // namespace conform
