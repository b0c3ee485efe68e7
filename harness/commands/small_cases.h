// What shrink and fuzz share: the backend that they need, and how they show and save cases.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "harness/backends/backend.h"
#include "harness/system/stopwatch.h"
#include "reports/results.h"

namespace conform {

// A backend that can run cases made on the spot, not started: use its clones. Throws as open_backend
// does.
std::unique_ptr<Backend> open_live_backend(const std::string& text,
                                           const std::vector<const Operator*>& operators,
                                           const RunOptions& options);

// The problem and its failure in a few indented lines, safe for a terminal.
std::string describe_failure(Case problem, const Result& result);

// Whether what is written there can be read back or replaced, unlike a pipe. Throws std::system_error.
bool is_kept_file(const std::filesystem::path& path);

// Literal values that YAML cannot spell go to files beside a kept file. Anywhere else they are spelled
// all the same, without the payloads of NaNs. Throws std::system_error.
void save_cases(std::vector<Case> cases, const std::filesystem::path& path);

// Says that work goes on: a line rewritten on a terminal, and an occasional one in a log.
class StatusLine {
 public:
  void show(const std::string& text);
  // Call it before anything else is printed.
  void erase();

 private:
  Stopwatch since_shown_;
  bool on_screen_ = false;
};

}  // namespace conform
