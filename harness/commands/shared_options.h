// The options that several commands take.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "harness/backends/options.h"
#include "harness/commands/command_line.h"
#include "harness/suite/exclusions.h"
#include "harness/suite/selection.h"

namespace conform {

struct SuiteArguments {
  std::vector<std::string> paths;  // The stock suite if there are none.
  Selection selection;
};

struct RunArguments;

struct LoadedSuite {
  std::vector<Case> cases;
  Exclusions excluded;
  std::vector<std::string> partly_selected;  // As in Run.
  std::set<std::string> own_operators;       // Of its files, whether or not a selected case calls them.

  // What --tolerance and --rounding give.
  [[nodiscard]] ToleranceTable tolerances(const RunArguments& arguments) const;
};

// `seed` is that of the inputs.
LoadedSuite load_selected(const SuiteArguments& arguments, uint64_t seed);

// What it takes to run cases on a backend.
struct RunArguments {
  std::vector<std::string> command_line;
  SuiteArguments suite;
  std::string tolerance = "budget";
  RoundingRule rounding = RoundingRule::anywhere;
  RunOptions options;
};

void add_suite_options(const Command& command, SuiteArguments& suite);
void add_seed(const Command& command, uint64_t& seed);
void add_jobs(const Command& command, RunOptions& options);
void add_tolerance(const Command& command, std::string& tolerance);
// How each case is called and judged: the seed, the timeout, the tolerance, repeats and guard bytes.
void add_call_options(const Command& command, RunArguments& arguments);

inline constexpr const char* kBackendHelp =
    "A name from `conform backends` or a plugin's path, then any ,option=value";

std::string shell_line(const std::vector<std::string>& words);
// The shell command that runs these arguments' files on the backends, with nothing to narrow the selection.
std::string base_command(const RunArguments& arguments, const std::vector<BackendInfo>& backends);
// The shell command that runs one case on one backend, as these arguments would.
std::string rerun_command(const RunArguments& arguments, const Case& problem, const std::string& backend);
// The same for another command, with its own words in the backend's place.
std::string rerun_command(const RunArguments& arguments, const Case& problem, const std::string& command,
                          const std::vector<std::string>& own);

}  // namespace conform
