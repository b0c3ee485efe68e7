// The limits that a container or a cluster's scheduler sets, in version 1 or 2 of control groups.
// Each is the least of the process's groups and their parents, as read under `root`.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

namespace conform {

std::optional<int64_t> control_group_memory(const std::filesystem::path& root = "/");

// The quota of processor time, rounded up to whole cores.
std::optional<int> control_group_cores(const std::filesystem::path& root = "/");

// While the result lives, the references use no more threads than that.
std::shared_ptr<void> limit_threads_to_quota();

}  // namespace conform
