// From the text after --backend to the command that starts its worker.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/backends/loaded_files.h"

namespace conform {

struct Operator;

struct BackendSpec {
  enum class Kind : uint8_t { shipped, plugin, python_file };

  std::string label;  // As the user wrote it.
  std::vector<std::string> command;
  std::map<std::string, std::string> options;
  Kind kind = Kind::shipped;
  // If set, the worker has the terminal and no time limit, and runs under this shell command unless it is
  // empty.
  std::optional<std::string> debugger;
  std::shared_ptr<LoadedFiles> loaded = std::make_shared<LoadedFiles>();  // Copies share it.
};

// `operators` are those that it will be sent, which a Python file is searched for beside the released ones.
// Throws InputError for an unknown name, and BackendUnavailable for a backend that is not on this machine.
BackendSpec resolve_backend(const std::string& text, const std::vector<const Operator*>& operators = {});

// A spec for each device of `device=0+1+2`, with the same label. Otherwise only this one. Throws InputError.
std::vector<BackendSpec> split_by_device(const BackendSpec& spec);

// The backends that this installation knows by name, built or not.
std::vector<std::string> known_backends();

// Starts python/conform/launch.py in the user's interpreter. Throws BackendUnavailable if there is none.
std::vector<std::string> python_command(const std::string& kind, const std::string& target,
                                        const BackendSpec& spec);

}  // namespace conform
