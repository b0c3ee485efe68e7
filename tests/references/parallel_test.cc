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

TEST(Parallel, WithThreadsLimitsItsBodyAlone) {
  const int cores = available_cores();
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<int64_t> done_here = 0;
  with_threads(1, [&] {
    parallel_chunks(20, 1, [&](int64_t /*first*/, int64_t count) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      if (std::this_thread::get_id() == caller) done_here += count;
    });
  });
  EXPECT_EQ(done_here, 20);
  EXPECT_THROW(with_threads(1, [] { throw std::runtime_error("out of range"); }), std::runtime_error);
  EXPECT_EQ(available_cores(), cores);
  // TBB would warn of an arena past the limit.
  const auto one_thread = limit_threads(1);
  EXPECT_EQ(available_cores(), 1);
}

}  // namespace
}  // namespace conform
