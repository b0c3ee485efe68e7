#include "references/tensor/parallel.h"

#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>

#include <gtest/gtest.h>

namespace conform {
namespace {

TEST(Parallel, AnInnerLoopFinishesThoughAnOuterOneThrows) {
  constexpr int64_t kChunks = 100;
  std::atomic<bool> has_started = false;
  std::atomic<int64_t> done = 0;
  const auto outer = [&](int64_t first, int64_t /*count*/) {
    if (first == 1) {
      for (int wait = 0; wait < 1000 && !has_started; ++wait)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      throw std::runtime_error("out of range");
    }
    has_started = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    parallel_chunks(kChunks, 1, [&](int64_t /*first*/, int64_t count) { done += count; });
  };
  EXPECT_THROW(parallel_chunks(2, 1, outer), std::runtime_error);
  EXPECT_EQ(done, kChunks);
}

}  // namespace
}  // namespace conform
