// The C ABI as JSON, so that a Python worker needs no copy of its structs. python/conform/worker/abi.py is
// the other end.
#pragma once

#include <conform/backend.h>

extern "C" {

// As conform_worker_serve. `open` returns a ConformStatus, and on success has requested "describe". `run`
// gets an operator call or a graph, and returns one too.
CONFORM_EXPORT int conform_json_serve(int (*open)(), int (*run)(const char* call));

// From within those two: [NAME, ARGUMENT...] calls that function of the setup or the host. The answer lasts
// until the next request. It is NULL where the function gave NULL or nothing.
CONFORM_EXPORT const char* conform_json_request(const char* request);
}
