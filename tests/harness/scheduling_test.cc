#include <filesystem>
#include <fstream>
#include <future>

#include <gtest/gtest.h>

#include "harness/run/case_queue.h"
#include "harness/system/control_groups.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

TEST(CaseQueue, HoldsACaseBackUntilThereIsRoom) {
  CaseQueue queue({60, 40, 1, 500}, 100);
  EXPECT_EQ(queue.take(), 0U);
  EXPECT_EQ(queue.take(), 1U);
  auto third = std::async(std::launch::async, [&] { return queue.take(); });
  EXPECT_EQ(third.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  queue.finish(1);
  EXPECT_EQ(third.get(), 2U);
  queue.finish(0);
  queue.finish(2);
  EXPECT_EQ(queue.take(), 3U) << "a case over the whole budget runs alone";
  EXPECT_EQ(queue.take(), std::nullopt);
}

TEST(CaseQueue, StoppingReleasesAJobThatWaits) {
  CaseQueue queue({100, 100}, 100);
  EXPECT_EQ(queue.take(), 0U);
  auto second = std::async(std::launch::async, [&] { return queue.take(); });
  queue.stop();
  EXPECT_EQ(second.get(), std::nullopt);
}

template <class Read = decltype(&control_group_memory)>
auto limit_with(const std::vector<std::pair<std::string, std::string>>& files,
                Read read = control_group_memory) {
  const fs::path root = fs::path(testing::TempDir()) / ("conform-groups-" + std::to_string(getpid()));
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const auto limit = read(root);
  fs::remove_all(root);
  return limit;
}

TEST(MemoryLimit, IsTheLeastOfAControlGroupAndItsParents) {
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "0::/slurm/job/step"},
                        {"sys/fs/cgroup/slurm/memory.max", "9000"},
                        {"sys/fs/cgroup/slurm/job/memory.max", "4000"},
                        {"sys/fs/cgroup/slurm/job/step/memory.max", "max"}}),
            4000);
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/unseen"},
                        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "7000"}}),
            7000);
  EXPECT_EQ(limit_with({{"proc/self/cgroup", "0::/"}}), std::nullopt);
}

TEST(CoreLimit, IsTheLeastQuotaRoundedUp) {
  const auto cores_with = [](const std::vector<std::pair<std::string, std::string>>& files) {
    return limit_with(files, control_group_cores);
  };
  EXPECT_EQ(cores_with({{"proc/self/cgroup", "0::/slurm/job/step"},
                        {"sys/fs/cgroup/slurm/cpu.max", "900000 100000"},
                        {"sys/fs/cgroup/slurm/job/cpu.max", "250000 100000"},
                        {"sys/fs/cgroup/slurm/job/step/cpu.max", "max 100000"}}),
            3);
  EXPECT_EQ(cores_with({{"proc/self/cgroup", "6:cpuset:/other\n5:cpu,cpuacct:/docker/unseen"},
                        {"sys/fs/cgroup/cpu/other/cpu.max", "1 1"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            2);
  EXPECT_EQ(cores_with({{"proc/self/cgroup", "5:cpu:/"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            std::nullopt);
}

}  // namespace
}  // namespace conform
