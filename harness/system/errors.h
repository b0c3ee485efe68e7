// The failures that end a command, and the exit status of each.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace conform {

enum class ExitStatus : uint8_t { passed = 0, failed = 1, bad_input = 2, unavailable = 3, broken = 4 };

// Wrong usage or a bad file.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct BackendUnavailable : std::runtime_error {
  BackendUnavailable(const std::string& backend, const std::string& reason)
      : std::runtime_error("the backend " + backend + " is unavailable: " + reason), reason(reason) {}
  std::string reason;
};

// The user asked the run to stop.
struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace conform
