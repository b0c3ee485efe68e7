// The program's heap, tuned for the references' buffers. heap.cc also replaces operator new.
#pragma once

namespace conform {

// The references free and allocate a few MiB for each block, which would otherwise be faulted in each time.
void keep_freed_memory();

}  // namespace conform
