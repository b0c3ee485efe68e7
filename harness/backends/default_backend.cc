#include "harness/backends/default_backend.h"

#include <glob.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <span>
#include <sstream>

#include <fmt/format.h>

#include "harness/backends/worker.h"
#include "harness/system/files.h"
#include "harness/system/installation.h"
#include "reports/text.h"

namespace conform {
namespace {

// As given to conform_default_backends in cmake/Backends.cmake.
struct DefaultBackend {
  std::string name;
  std::string device_files;
  std::string visible_devices;
};

std::vector<DefaultBackend> read_default_backends() {
  std::istringstream lines(read_file(backend_directory() / "defaults", 1 << 20));
  std::vector<DefaultBackend> defaults;
  for (std::string line; std::getline(lines, line);) {
    DefaultBackend entry;
    std::istringstream(line) >> entry.name >> entry.device_files >> entry.visible_devices;
    if (!entry.name.empty()) defaults.push_back(entry);
  }
  return defaults;
}

// Such a variable hides every device unless it starts with a number or an identifier.
bool are_devices_hidden(const DefaultBackend& entry) {
  const char* value = std::getenv(entry.visible_devices.c_str());  // NOLINT(concurrency-mt-unsafe)
  if (value == nullptr) return false;
  const std::string_view list = value;
  return list.find_first_of("0123456789") != 0 && !list.starts_with("GPU-") && !list.starts_with("MIG-");
}

// Empty if there is none. A control group that withholds a device gives EPERM.
std::string device_file_of(const DefaultBackend& entry) {
  if (entry.device_files.empty() || are_devices_hidden(entry)) return "";
  glob_t found = {};
  std::string file;
  if (glob(entry.device_files.c_str(), 0, nullptr, &found) == 0) {  // NOLINT(concurrency-mt-unsafe)
    for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
      if (file.empty() && (access(path, R_OK) == 0 || errno == EACCES)) file = path;
    }
  }
  globfree(&found);
  return file;
}

std::string why_unusable(const DefaultBackend& entry, const std::string& reason, const std::string& file) {
  if (file.empty()) return reason;
  const bool is_built = !std::filesystem::exists(backend_directory() / (entry.name + ".skipped"));
  return fmt::format("{}\nThis machine has such a device: {}. {}", reason, file,
                     is_built ? "Check its driver and runtime, and that you may open that file."
                              : "Build conform again with its compiler, as in docs/kernels.md.");
}

}  // namespace

std::unique_ptr<Backend> open_default_backend(const std::vector<Case>& cases, const RunOptions& options) {
  const std::vector<DefaultBackend> defaults = read_default_backends();
  std::string passed_over;
  std::string unusable;  // The first whose device is there, and why.
  std::string unusable_reason;
  for (const DefaultBackend& entry : defaults) {
    const bool is_last = &entry == &defaults.back();
    if (is_last && !unusable.empty()) {
      throw BackendUnavailable(unusable, fmt::format("{}\nTo test conform's kernels without the device, give "
                                                     "--backend {}.",
                                                     unusable_reason, entry.name));
    }
    try {
      std::unique_ptr<Backend> backend = open_backend(entry.name, cases, options);
      fmt::print("No --backend was given, so this tests conform's own kernels: --backend {} ({}).\n{}",
                 entry.name, terminal_safe(backend->start().device), terminal_safe(passed_over));
      return backend;
    } catch (const BackendUnavailable& error) {
      if (is_last) throw;
      passed_over +=
          fmt::format("  Not {}: {}\n", entry.name, error.reason.substr(0, error.reason.find('\n')));
      const bool has_failed = dynamic_cast<const OpenFailed*>(&error) != nullptr;
      const std::string file = has_failed ? "" : device_file_of(entry);
      if (!unusable.empty() || (!has_failed && file.empty())) continue;
      unusable = entry.name;
      unusable_reason = why_unusable(entry, error.reason, file);
    }
  }
  throw InputError("this installation has no default backend: give --backend");
}

}  // namespace conform
