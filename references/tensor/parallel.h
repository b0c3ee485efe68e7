// Work shared between threads, cut so that results do not depend on how many there are.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace conform {

// Enough work to hide the cost of scheduling, for a few operations per element.
inline constexpr int64_t kElementsPerTask = int64_t{1} << 16;

// Calls body(first, count) on consecutive chunks of [0, total), each `chunk` long but for the last.
// Rethrows an exception from the body.
void parallel_chunks(int64_t total, int64_t chunk, const std::function<void(int64_t, int64_t)>& body);

// While the result lives, parallel_chunks uses at most this many threads.
std::shared_ptr<void> limit_threads(int threads);

// Calls `body` on this thread. Its own calls of parallel_chunks use at most this many threads.
void with_threads(int64_t threads, const std::function<void()>& body);

// The cores that this process may use, or the lower limit that either of those has set.
int available_cores();

}  // namespace conform
