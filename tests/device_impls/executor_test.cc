#include "device_impls/sim/executor.h"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "device_impls/kernels/platform/device.h"

namespace conform::kernels {
namespace {

using sim::Executor;
using sim::LaneOrder;
using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using Kernel = std::function<void()>;

constexpr int kThreads = 128;

void run(Executor& executor, const Kernel& kernel, sim::Dim3 grid = {}, int threads = kThreads,
         size_t bytes = 8) {
  executor.run(
      {grid, threads, [](const void* erased) { (*static_cast<const Kernel*>(erased))(); }, &kernel, bytes});
}

auto faults_with(const testing::Matcher<std::string>& message) {
  return testing::ThrowsMessage<sim::Fault>(message);
}

struct Slots {
  int at[kThreads];
};

// Each thread reads what the thread `distance` before it wrote. Returns how many read something else.
int wrong_reads(LaneOrder order, bool with_barrier, int distance) {
  Executor executor(32, order);
  int wrong = 0;
  run(executor, [&] {
    auto& slots = block_shared<Slots>();
    const int thread = thread_index();
    slots.at[thread] = thread;
    if (with_barrier) sync_block();
    wave_xor(0, 1);  // A shuffle is no barrier between waves.
    if (thread >= distance && slots.at[thread - distance] != thread - distance) ++wrong;
  });
  return wrong;
}

// The first thread's sum over `lanes` lanes of 1, or over its wave if `lanes` is 0.
int lanes_counted(int wave, int lanes) {
  Executor executor(wave, LaneOrder::kForward);
  int counted = 0;
  run(executor, [&] {
    int sum = 1;
    for (int mask = 1; mask < (lanes != 0 ? lanes : wave_size()); mask *= 2) sum += wave_xor(sum, mask);
    if (thread_index() == 0) counted = sum;
  });
  return counted;
}

TEST(Executor, RunsEveryThreadOfEveryBlockOnce) {
  for (const LaneOrder order : {LaneOrder::kForward, LaneOrder::kReverse}) {
    Executor executor(64, order);
    std::vector<int> visits(size_t{2} * 3 * 4 * 100);
    const Kernel kernel = [&] {
      const sim::Dim3 block = sim::registers.block;
      if (block.x == 1) sync_block();
      ++visits.at(((((block.z * 3) + block.y) * 2 + block.x) * 100) + thread_index());
    };
    run(executor, kernel, {2, 3, 4}, 100);
    EXPECT_THAT(visits, Each(1));
  }
}

TEST(Executor, ReportsABarrierThatSomeThreadsSkip) {
  Executor executor(32, LaneOrder::kForward);
  for (const int waiting : {5, 64}) {  // Within a wave, and between waves.
    const Kernel kernel = [&] {
      if (thread_index() < waiting) sync_block();
    };
    EXPECT_THAT([&] { run(executor, kernel); },
                faults_with(AllOf(HasSubstr("divergent barrier"), HasSubstr("executor_test.cc:"))));
  }
  int finished = 0;
  run(executor, [&] {
    sync_block();
    ++finished;
  });
  EXPECT_EQ(finished, kThreads) << "a fault must not affect the next launch";
}

TEST(Executor, ReportsThreadsAtDifferentBarriersOrShuffles) {
  Executor executor(32, LaneOrder::kReverse);
  const Kernel two_barriers = [] {
    if (thread_index() < 64) sync_block();
    if (thread_index() >= 64) sync_block();
  };
  const Kernel half_shuffle = [] {
    if (thread_index() % 2 == 0) wave_xor(1, 1);
  };
  EXPECT_THAT([&] { run(executor, two_barriers); }, faults_with(HasSubstr("divergent barrier")));
  EXPECT_THAT([&] { run(executor, half_shuffle); }, faults_with(HasSubstr("the shuffle at")));
}

TEST(Executor, AMissingBarrierShowsInOneLaneOrder) {
  EXPECT_EQ(wrong_reads(LaneOrder::kForward, false, 32), 0);
  EXPECT_EQ(wrong_reads(LaneOrder::kReverse, false, 32), kThreads - 32);
  EXPECT_EQ(wrong_reads(LaneOrder::kReverse, true, 32), 0);
}

TEST(Executor, AHardCodedWaveSizeShowsAtTheOtherSize) {
  EXPECT_EQ(lanes_counted(32, 0), 32);
  EXPECT_EQ(lanes_counted(64, 0), 64);
  EXPECT_EQ(lanes_counted(32, 32), 32);
  EXPECT_EQ(lanes_counted(64, 32), 32) << "half of the wave is left out";
  EXPECT_THAT([] { lanes_counted(32, 64); }, faults_with(HasSubstr("outside the wave")));
}

TEST(Executor, ShufflesInARowDoNotOverwriteEachOther) {
  for (const LaneOrder order : {LaneOrder::kForward, LaneOrder::kReverse}) {
    Executor executor(64, order);
    run(executor, [] {
      int value = thread_index();
      for (const int mask : {1, 34, 4}) value = wave_xor(value, mask);
      EXPECT_EQ(value, thread_index() ^ 39);
    });
  }
}

TEST(Executor, EachBlockFindsSharedMemoryPoisoned) {
  Executor executor(32, LaneOrder::kForward);
  const Kernel kernel = [] {
    EXPECT_TRUE(std::isnan(block_shared<float>()));
    block_shared<float>() = 1;
  };
  run(executor, kernel, {3}, 1);
}

TEST(Executor, TrapsAMisalignedVector) {
  Executor executor(32, LaneOrder::kForward);
  alignas(4) std::array<char, 8> bytes{};
  run(executor, [&] { aligned_as<int>(&bytes[4]) = 1; });
  EXPECT_THAT([&] { run(executor, [&] { aligned_as<int>(&bytes[2]) = 1; }); },
              faults_with(HasSubstr("misaligned")));
}

TEST(Executor, EnforcesLaunchLimits) {
  Executor executor(32, LaneOrder::kForward);
  const Kernel nothing = [] {};
  run(executor, nothing, {70000, 1, 1}, 1);
  run(executor, nothing, {1, 65535, 1}, 1, 4096);
  run(executor, [] { sync_block(); }, {}, 1024);
  EXPECT_THAT([&] { run(executor, nothing, {0, 1, 1}); }, faults_with(HasSubstr("grid x")));
  EXPECT_THAT([&] { run(executor, nothing, {1, 65536, 1}); }, faults_with(HasSubstr("grid y")));
  EXPECT_THAT([&] { run(executor, nothing, {1, 1, 65536}); }, faults_with(HasSubstr("grid z")));
  EXPECT_THAT([&] { run(executor, nothing, {}, 1025); }, faults_with(HasSubstr("block size")));
  EXPECT_THAT([&] { run(executor, nothing, {}, 1, 4097); }, faults_with(HasSubstr("parameter size")));
}

TEST(SimDevice, VectorDotProductsMatchTheScalarOne) {
  EXPECT_EQ(dot4(0x80807f01, 0x807f7fff, 1), (128 * 128) - (128 * 127) + (127 * 127));
  const std::array<uint32_t, 4> quads{0x80808080, 0x7f7f7f7f, 0x807f01ff, 0x12fe80c3};
  for (const uint32_t a : quads) {
    std::array<uint32_t, 4> sums{};
    add_products(sums.data(), a, quads.data());
    for (size_t i = 0; i < 4; ++i) EXPECT_EQ(sums[i], dot4(a, quads[i], 0));
  }
}

TEST(SimDevice, RoundsToTheNearestF16WithTiesToEven) {
  EXPECT_EQ(f16_to_float(0x0001), 0x1p-24F);
  EXPECT_EQ(f16_to_float(0xfbff), -65504.0F);
  EXPECT_EQ(float_to_f16(65520.0F), 0x7c00);
  EXPECT_TRUE(std::isnan(f16_to_float(float_to_f16(NAN))));
  for (uint16_t bits = 0; bits < 0x7bff; ++bits) {
    const float tie = std::midpoint(f16_to_float(bits), f16_to_float(bits + 1));
    ASSERT_EQ(float_to_f16(-f16_to_float(bits)), bits | 0x8000);
    ASSERT_EQ(float_to_f16(std::nextafter(tie, 0.0F)), bits);
    ASSERT_EQ(float_to_f16(tie), bits + (bits % 2));
    ASSERT_EQ(float_to_f16(std::nextafter(tie, INFINITY)), bits + 1);
  }
}

}  // namespace
}  // namespace conform::kernels
