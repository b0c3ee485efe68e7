#include "references/tensor/parallel.h"

#include <algorithm>
#include <map>

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "references/tensor/shape.h"

namespace conform {

void parallel_chunks(int64_t total, int64_t chunk, const std::function<void(int64_t, int64_t)>& body) {
  if (total <= 0) return;
  if (total <= chunk) {
    body(0, total);
    return;
  }
  // Else an exception in an outer loop would cancel this one in silence, and its caller would go on.
  tbb::task_group_context own(tbb::task_group_context::isolated);
  tbb::parallel_for(
      int64_t{0}, ceil_div(total, chunk),
      [&](int64_t i) { body(i * chunk, std::min(chunk, total - i * chunk)); }, own);
}

std::shared_ptr<void> limit_threads(int threads) {
  return std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism, threads);
}

void with_threads(int64_t threads, const std::function<void()>& body) {
  if (threads >= available_cores()) return body();
  // An arena takes longer to make than a small case to run.
  thread_local std::map<int64_t, tbb::task_arena> arenas;
  arenas.try_emplace(threads, static_cast<int>(threads)).first->second.execute(body);
}

int available_cores() {
  const size_t limit = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  return std::min(tbb::this_task_arena::max_concurrency(), static_cast<int>(limit));
}

}  // namespace conform
