// The entry point of libconform_worker.so, which every kind of worker runs.
#pragma once

#include <conform/backend.h>

extern "C" {

// Opens a backend with `open`, and answers conform until it hangs up. Returns the process's exit status.
CONFORM_EXPORT int conform_worker_serve(ConformStatus (*open)(const ConformSetup*, ConformBackend*));

// Tells conform of a file that the backend has loaded: see LoadedFile.
CONFORM_EXPORT void conform_worker_note_file(const char* path, const char* name);
}
