#include "harness/system/control_groups.h"

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "references/tensor/parallel.h"
#include "references/tensor/shape.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

// A container sees only its own part of the tree, so some of these may be missing.
std::vector<fs::path> group_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    // Version 2 names no controllers.
    if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos)
      continue;
    const fs::path mount = root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller);
    for (fs::path folder = fs::path(group).relative_path(); !folder.empty(); folder = folder.parent_path())
      folders.push_back(mount / folder);
    folders.push_back(mount);
  }
  return folders;
}

}  // namespace

std::optional<int64_t> control_group_memory(const fs::path& root) {
  std::optional<int64_t> least;
  for (const fs::path& folder : group_folders(root, "memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      if (int64_t bytes = 0; std::ifstream(folder / name) >> bytes)
        least = std::min(least.value_or(bytes), bytes);
    }
  }
  return least;
}

std::optional<int> control_group_cores(const fs::path& root) {
  constexpr int64_t kMostCores = 1 << 16;
  std::optional<int> least;
  for (const fs::path& folder : group_folders(root, "cpu")) {
    int64_t quota = 0;
    int64_t period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
    }
    if (quota <= 0 || period <= 0) continue;
    const auto cores = static_cast<int>(std::min(ceil_div(quota, period), kMostCores));
    least = std::min(least.value_or(cores), cores);
  }
  return least;
}

std::shared_ptr<void> limit_threads_to_quota() {
  const std::optional<int> cores = control_group_cores();
  return cores ? limit_threads(*cores) : nullptr;
}

}  // namespace conform
