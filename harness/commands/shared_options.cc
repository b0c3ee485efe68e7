#include "harness/commands/shared_options.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/formats/yaml_scalars.h"
#include "harness/gate/baseline/patterns.h"
#include "harness/suite/derive/suite.h"
#include "harness/suite/load/load_suite.h"
#include "harness/suite/read_tolerance.h"
#include "harness/system/installation.h"
#include "references/tensor/parallel.h"
#include "references/tensor/suggest.h"
#include "reports/text.h"

namespace conform {
namespace {

// Each worker is a process of its own, so more jobs than this cost memory and gain little.
constexpr int kMostDefaultJobs = 16;

std::map<std::string, int64_t> count_by_name(const std::vector<Case>& cases) {
  std::map<std::string, int64_t> counts;
  for (const Case& problem : cases) ++counts[problem.name];
  return counts;
}

// `names` are those of the enumeration's values, in order.
template <class Choice>
void add_choice(const Command& command, const std::string& name, const std::string& help,
                const std::vector<std::string_view>& names, Choice& value) {
  command.add_parsed({"--" + name, fmt::format("{}", fmt::join(names, "|")), help},
                     std::string(names[static_cast<size_t>(value)]),
                     [name, names, &value](const std::string& text) {
                       const auto found = std::ranges::find(names, text);
                       if (found == names.end())
                         throw InputError(fmt::format("--{}: {}", name, unknown_name(name, text, names)));
                       value = static_cast<Choice>(found - names.begin());
                     });
}

// Those of the model suites, in order.
std::set<std::string> model_names() {
  std::set<std::string> names;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(model_suite_directory(), absent))
    names.insert(entry.path().stem().string());
  return names;
}

// A file or folder comes before a model suite of the same name.
std::vector<std::string> resolved(std::vector<std::string> paths) {
  if (paths.empty()) return {stock_suite_directory().string()};
  const std::set<std::string> models = model_names();
  for (std::string& path : paths) {
    if (std::error_code error; models.contains(path) && !std::filesystem::exists(path, error))
      path = model_suite_directory() / (path + ".yaml");
  }
  return paths;
}

LoadedSuite load_and_select(const SuiteArguments& arguments, uint64_t seed, bool may_skip) {
  std::vector<std::string> warnings;
  LoadedSuite suite;
  suite.cases =
      load_suite(resolved(arguments.paths), arguments.selection, &warnings, &suite.excluded, may_skip);
  for (const std::string& warning : warnings)
    fmt::print(stderr, "conform: warning: {}\n", terminal_safe(warning));
  const std::map<std::string, int64_t> loaded = count_by_name(suite.cases);
  std::set<const OwnOperators*> files = {nullptr};
  for (const Case& problem : suite.cases) {
    if (!files.insert(problem.operators.get()).second) continue;
    for (const auto& [name, op] : *problem.operators) suite.own_operators.insert(name);
  }
  apply_selection(arguments.selection, suite.cases, suite.excluded);
  redraw_inconclusive(suite.cases, seed);
  std::set<std::string> partial;
  for (const auto& [name, count] : count_by_name(suite.cases)) {
    // A name with an @ is of one case that was saved from a matrix.
    if (count < loaded.at(name) || suite.excluded.names().contains(name) || name_in(name) != name)
      partial.emplace(name_in(name));
  }
  suite.partly_selected.assign(partial.begin(), partial.end());
  return suite;
}

// Neither a path nor a value may read as an option.
std::string path_word(const std::string& path) { return path.starts_with('-') ? "./" + path : path; }

void add_option_words(std::vector<std::string>& words, const std::string& option, const std::string& value) {
  if (value.starts_with('-')) return words.push_back(option + "=" + value);
  words.insert(words.end(), {option, value});
}

// Those of add_call_options that can change a result.
void add_call_words(const RunArguments& arguments, std::vector<std::string>& words) {
  const RunOptions& options = arguments.options;
  const auto add = [&](bool needed, const std::string& option, const std::string& value) {
    if (needed) add_option_words(words, option, value);
  };
  add(options.seed != 0, "--seed", std::to_string(options.seed));
  add(arguments.tolerance != "budget", "--tolerance", arguments.tolerance);
  add(arguments.rounding == RoundingRule::as_written, "--rounding", "as_written");
  add(options.timeout_seconds != kDefaultTimeoutSeconds, "--timeout",
      fmt::format("{}", options.timeout_seconds));
  add(options.guard_bytes != kDefaultGuardBytes, "--guard-bytes", std::to_string(options.guard_bytes));
  if (options.single_call) words.emplace_back("--single-call");
  if (options.deterministic) words.emplace_back("--deterministic");
}

}  // namespace

ToleranceTable LoadedSuite::tolerances(const RunArguments& arguments) const {
  return read_tolerances(arguments.tolerance, arguments.rounding,
                         {own_operators.begin(), own_operators.end()});
}

// A user's files are checked whole. The stock suite is known to be sound, and takes a second to read.
LoadedSuite load_selected(const SuiteArguments& arguments, uint64_t seed) {
  try {
    if (arguments.paths.empty()) return load_and_select(arguments, seed, true);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): only all the cases show what is wrong.
  }
  return load_and_select(arguments, seed, false);
}

void add_suite_options(const Command& command, SuiteArguments& suite) {
  Selection& selection = suite.selection;
  command.add_arguments(
      "PATH",
      fmt::format("Case files, folders of them, or the models {} (default: the stock suite)",
                  fmt::join(model_names(), ", ")),
      suite.paths);
  command.add_repeatable({"--filter", "GLOB", "Only cases whose id or name matches"}, selection.filters);
  command.add_repeatable({"--exclude", "GLOB", "Skip cases whose id or name matches"}, selection.excludes);
  command.add_repeatable(
      {"--op", "GLOB", "Only cases that call this operator; 'graph' means those of several"}, selection.ops);
  command.add_repeatable({"--tag", "T", "Only cases with this tag"}, selection.tags);
  command.add_repeatable({"--exclude-tag", "T", "Skip cases with this tag"}, selection.excluded_tags);
  add_choice(command, "tier", "How many cases to run; each tier includes the one before", tier_names(),
             selection.tier);
}

void add_seed(const Command& command, uint64_t& seed) {
  command.add_whole_number("--seed", "The seed of the inputs", seed, 0, INT64_MAX);
}

void add_jobs(const Command& command, RunOptions& options) {
  options.threads = available_cores();
  options.jobs = std::min(options.threads, kMostDefaultJobs);
  command.add_whole_number("-j,--jobs", "Cases at a time", options.jobs, 1, 1024);
  command.add_whole_number("--threads", "Threads that the jobs share for inputs, references and comparisons",
                           options.threads, 1, 1024);
}

void add_tolerance(const Command& command, std::string& tolerance) {
  command.add_text(
      {"--tolerance", "budget|torch|FILE",
       "conform's error bounds (budget), PyTorch's default atol and rtol (torch), or a tolerance file"},
      tolerance);
}

void add_call_options(const Command& command, RunArguments& arguments) {
  RunOptions& options = arguments.options;
  add_seed(command, options.seed);
  command.add_seconds("--timeout", "Time limit on each call of a backend", options.timeout_seconds);
  add_tolerance(command, arguments.tolerance);
  add_choice(command, "rounding",
             "Whether a correct kernel may round to 16 bits at any step, or only where the formula casts",
             rounding_names(), arguments.rounding);
  command.add_parsed(
      {"--explain", "SECONDS", "Time limit on the search for each failure's cause; 0 turns it off"},
      fmt::format("{}", options.explain_seconds), [&options](const std::string& text) {
        options.explain_seconds = parse_real(text).value_or(-1);
        if (!(options.explain_seconds >= 0))
          throw InputError(fmt::format("--explain takes a number of seconds, or 0, not '{}'", text));
      });
  command.add_flag("--deterministic",
                   "Fail results that vary between identical calls, even within the error bound",
                   options.deterministic);
  command.add_flag(
      "--single-call",
      "Call the backend once for each case, skipping the checks for stale data and nondeterminism",
      options.single_call);
  command.add_whole_number(
      "--guard-bytes",
      "Bytes on each side of a tensor that are watched for out-of-bounds writes; use 0 with a memory checker",
      options.guard_bytes, 0, 1 << 18);
}

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_quote(word);
  return line;
}

std::string base_command(const RunArguments& arguments, const std::vector<BackendInfo>& backends) {
  std::vector<std::string> words = {arguments.command_line[0], "run"};
  for (const std::string& path : arguments.suite.paths) words.push_back(path_word(path));
  for (const BackendInfo& backend : backends) add_option_words(words, "--backend", backend.label);
  add_call_words(arguments, words);
  return shell_line(words);
}

std::string rerun_command(const RunArguments& arguments, const Case& problem, const std::string& backend) {
  if (backend.starts_with('-')) return rerun_command(arguments, problem, "run", {"--backend=" + backend});
  return rerun_command(arguments, problem, "run", {"--backend", backend});
}

std::string rerun_command(const RunArguments& arguments, const Case& problem, const std::string& command,
                          const std::vector<std::string>& own) {
  const std::string& file = *problem.location.file;
  std::vector<std::string> words = {arguments.command_line[0], command};
  if (!arguments.suite.paths.empty()) words.push_back(path_word(file));
  add_option_words(words, "--filter", pattern_for(problem.id));
  words.insert(words.end(), own.begin(), own.end());
  if (problem.tier == Tier::huge) add_option_words(words, "--tier", "huge");
  add_call_words(arguments, words);
  return shell_line(words);
}

}  // namespace conform
