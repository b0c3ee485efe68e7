// How much memory conform and its workers may use.
#pragma once

#include <cstdint>

namespace conform {

// In bytes: the least of the machine's memory, the limits of conform's control groups, and `ulimit -v`.
int64_t memory_limit();

}  // namespace conform
