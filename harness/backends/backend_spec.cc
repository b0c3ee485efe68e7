#include "harness/backends/backend_spec.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include "harness/suite/stock_operators.h"
#include "harness/system/errors.h"
#include "harness/system/files.h"
#include "harness/system/installation.h"
#include "references/tensor/suggest.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPythonPrefix = "python:";

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

// Each NAME.py there is `--backend NAME[:ARGUMENT]`.
fs::path python_backend_directory() { return package_directory() / "worker/backends"; }

// Takes `,name=value` pairs off the end. Other commas are part of a path.
std::string strip_options(std::string text, BackendSpec& spec) {
  for (size_t comma = text.rfind(','); comma != std::string::npos && !is_file(text);
       comma = text.rfind(',')) {
    const size_t equals = text.find('=', comma);
    if (equals == std::string::npos) break;
    const std::string name = text.substr(comma + 1, equals - comma - 1);
    if (!spec.options.emplace(name, text.substr(equals + 1)).second) {
      throw InputError(fmt::format("--backend {}: the option '{}' is given twice", spec.label, name));
    }
    text.erase(comma);
  }
  return text;
}

[[noreturn]] void unavailable(const BackendSpec& spec, std::string_view reason) {
  throw BackendUnavailable(spec.label, std::string(reason));
}

std::vector<std::string> plugin_command(const fs::path& plugin, const BackendSpec& spec) {
  if (!is_file(plugin)) unavailable(spec, fmt::format("there is no file {}", plugin.string()));
  return {private_directory() / "conform-worker", fs::absolute(plugin)};
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value != nullptr ? value : "";
}

bool is_program(const std::string& name) {
  const auto runs = [](const fs::path& path) { return is_file(path) && access(path.c_str(), X_OK) == 0; };
  if (name.find('/') != std::string::npos) return runs(name);
  std::istringstream folders(environment("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (runs(fs::path(folder) / name)) return true;
  }
  return false;
}

std::vector<std::string> python_file_command(const std::string& file, const BackendSpec& spec) {
  if (file.empty())
    throw InputError(fmt::format("--backend {}: name a file, as in python:FILE.py", spec.label));
  if (!is_file(file)) unavailable(spec, fmt::format("there is no file {}", file));
  std::vector<std::string> command = python_command("file", fs::absolute(file), spec);
  for (const std::string_view op : first_release_operator_names()) command.emplace_back(op);
  for (const std::string_view op : stock_operator_names()) command.push_back(fmt::format("?{}", op));
  return command;
}

std::vector<std::string> installed_command(const std::string& name, BackendSpec& spec) {
  if (name == "python") return python_file_command("", spec);
  const size_t colon = std::min(name.find(':'), name.size());
  if (const fs::path file = python_backend_directory() / (name.substr(0, colon) + ".py"); is_file(file)) {
    std::vector<std::string> command = python_command("shipped", file, spec);
    command.push_back(name.substr(std::min(colon + 1, name.size())));
    return command;
  }
  const fs::path stem = backend_directory() / name.substr(0, colon);
  if (is_file(stem.string() + ".so")) {
    // A plugin's NAME:DEVICE is NAME,device=DEVICE.
    if (colon < name.size() && !spec.options.emplace("device", name.substr(colon + 1)).second)
      throw InputError(fmt::format("--backend {}: the device is given twice", spec.label));
    return plugin_command(stem.string() + ".so", spec);
  }
  if (is_file(stem.string() + ".skipped")) {
    const std::string reason = read_file(stem.string() + ".skipped", 1 << 20);
    unavailable(spec, "it was not built: " + reason.substr(0, reason.find('\n')));
  }
  if (name.find(',') != std::string::npos) {
    throw InputError(fmt::format(
        "--backend {}: options are written name=value; for several backends, repeat --backend", spec.label));
  }
  const std::vector<std::string> names = known_backends();
  throw InputError(unknown_name("backend", name, {names.begin(), names.end()}));
}

}  // namespace

// Unbuffered, so that what it prints before a crash is kept.
std::vector<std::string> python_command(const std::string& kind, const std::string& target,
                                        const BackendSpec& spec) {
  const std::string chosen = environment("CONFORM_PYTHON");
  const std::string interpreter = chosen.empty() ? "python3" : chosen;
  if (!is_program(interpreter)) {
    unavailable(spec, chosen.empty()
                          ? "there is no python3 on PATH; set CONFORM_PYTHON to an interpreter"
                          : fmt::format("CONFORM_PYTHON is {}, and there is no such program", chosen));
  }
  std::vector<std::string> command = {
      interpreter, "-u",  package_directory() / "launch.py", private_directory() / "libconform_worker.so",
      kind,        target};
#ifdef CONFORM_SANITIZER_RUNTIME
  // The worker's library needs the runtime loaded first, and Python leaks by design.
  command.insert(command.begin(),
                 {"/usr/bin/env", "LD_PRELOAD=" CONFORM_SANITIZER_RUNTIME, "LSAN_OPTIONS=detect_leaks=0"});
#endif
  return command;
}

BackendSpec resolve_backend(const std::string& text, const std::vector<const Operator*>& operators) {
  BackendSpec spec{.label = text};
  if (text.starts_with(kPythonPrefix)) {
    spec.command = python_file_command(strip_options(text.substr(kPythonPrefix.size()), spec), spec);
    spec.kind = BackendSpec::Kind::python_file;
    for (const Operator* op : operators) {
      if (!op->needs_no_listing) spec.command.push_back("+" + op->name);
      if (!op->is_stock) spec.command.push_back(op->name);
    }
    return spec;
  }
  const std::string target = strip_options(text, spec);
  if (target.ends_with(".py"))
    throw InputError(fmt::format("--backend {0}: a Python file is written python:{0}", text));
  const bool is_path = target.find('/') != std::string::npos || target.ends_with(".so");
  spec.command = is_path ? plugin_command(target, spec) : installed_command(target, spec);
  if (is_path) spec.kind = BackendSpec::Kind::plugin;
  return spec;
}

std::vector<BackendSpec> split_by_device(const BackendSpec& spec) {
  const auto listed = spec.options.find("device");
  if (listed == spec.options.end() || listed->second.find('+') == std::string::npos) return {spec};
  std::vector<BackendSpec> specs;
  std::istringstream devices(listed->second + '+');
  for (std::string device; std::getline(devices, device, '+');) {
    if (device.empty())
      throw InputError(fmt::format("--backend {}: several devices are written device=0+1+2", spec.label));
    specs.emplace_back(spec).options["device"] = device;
  }
  return specs;
}

std::vector<std::string> known_backends() {
  std::set<std::string> names;
  std::error_code ignored;
  for (const fs::path& folder : {backend_directory(), python_backend_directory()}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      const fs::path extension = entry.path().extension();
      if (extension == ".so" || extension == ".skipped" || extension == ".py")
        names.insert(entry.path().stem());
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace conform
