// conform run: bad input is rejected before the first case starts.
#include <algorithm>
#include <ctime>
#include <unordered_map>
#include <unordered_set>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "harness/commands/commands.h"
#include "harness/commands/publish.h"
#include "harness/commands/shared_options.h"
#include "harness/gate/fingerprint.h"
#include "harness/gate/journal.h"
#include "harness/gate/same_run.h"
#include "harness/gate/shard.h"
#include "harness/gate/verdict.h"
#include "harness/run/scheduler.h"
#include "harness/suite/derive/suite.h"
#include "harness/suite/known_answers.h"
#include "harness/suite/write_case.h"
#include "harness/system/destination.h"
#include "harness/system/files.h"
#include "harness/system/interrupts.h"
#include "harness/system/stopwatch.h"
#include "reports/terminal.h"
#include "reports/text.h"
#include "reports/wording.h"

namespace conform {
namespace {

struct RunCommand {
  RunArguments run;
  std::vector<std::string> backends;
  std::optional<Shard> shard;
  std::string journal;
  bool resume = false;
  PublishOptions publish;
};

std::unique_ptr<Backend> open_default_backend(const std::vector<Case>& cases, const RunOptions& options) {
  const std::vector<std::string> names = default_backends();
  for (size_t i = 0;; ++i) {
    try {
      std::unique_ptr<Backend> backend = open_backend(names.at(i), cases, options);
      fmt::print("No --backend was given, so this tests conform's own kernels: --backend {} ({}).\n",
                 names[i], terminal_safe(backend->start().device));
      return backend;
    } catch (const BackendUnavailable&) {
      if (i + 1 == names.size()) throw;
    }
  }
}

Backends open_chosen_backends(const RunCommand& command, const std::vector<Case>& cases) {
  Backends backends = open_backends(command.backends, cases, command.run.options);
  if (backends.empty()) backends.push_back(open_default_backend(cases, command.run.options));
  return backends;
}

Run describe_run(const RunArguments& arguments, const LoadedSuite& suite) {
  const RunOptions& options = arguments.options;
  return {.conform_version = CONFORM_VERSION,
          .command = shell_line(arguments.command_line),
          .started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
          .seed = options.seed,
          .tier = std::string(tier_names()[static_cast<size_t>(arguments.suite.selection.tier)]),
          .tolerance = arguments.tolerance,
          .tolerances = options.tolerances.to_yaml(),
          .suite_hash = hash_of_suite(suite.cases),
          .timeout_seconds = options.timeout_seconds,
          .guard_bytes = options.guard_bytes,
          .single_call = options.single_call,
          .deterministic = options.deterministic,
          .cases_selected = std::ssize(suite.cases),
          .cases_excluded = suite.excluded.cases(),
          .exclusions = suite.excluded.list(),
          .partly_selected = suite.partly_selected};
}

BackendInfo describe_backend(Backend& backend) {
  const BackendSpec& spec = backend.spec();
  try {
    const Capabilities& capabilities = backend.start();
    return {spec.label,          capabilities.name, capabilities.version, capabilities.device,
            capabilities.driver, spec.options,      capabilities.fusions, capabilities.exact_plan};
  } catch (const BackendUnavailable& error) {
    return {.label = spec.label, .options = spec.options, .unavailable = error.reason};
  }
}

// A plugin or a Python file that was changed is another backend, whatever version it gives.
std::string build_of(const Backends& backends) {
  std::vector<std::string> files;
  for (const auto& backend : backends) {
    std::ranges::copy_if(backend->spec().command, std::back_inserter(files),
                         [](const std::string& word) { return word.starts_with('/'); });
  }
  std::ranges::sort(files);
  return hash_of_files(files);
}

// The one that was asked for, else one beside the first report that goes to a file, else none.
std::optional<Journal> open_journal(const RunCommand& command) {
  std::vector<std::string> outputs = command.publish.report_paths();
  const auto is_file = [](const std::string& path) {
    return destination_of(path).kind == Destination::Kind::file;
  };
  const auto report = std::ranges::find_if(outputs, is_file);
  const std::string path =
      command.journal.empty() && report != outputs.end() ? journal_beside(*report) : command.journal;
  if (path.empty() && command.resume)
    throw InputError("--resume needs the journal: give the --json or the --journal that the first run had");
  if (path.empty()) return std::nullopt;
  outputs.insert(outputs.end(), {command.publish.write_baseline, path});
  require_distinct(outputs);
  require_writable(path);
  if (!is_file(path)) throw InputError(fmt::format("--journal {}: a journal must be an ordinary file", path));
  return Journal(path);
}

class Runner {
 public:
  explicit Runner(RunCommand command) : command_(std::move(command)) {
    RunArguments& arguments = command_.run;
    if (command_.shard && !command_.publish.write_baseline.empty())
      throw InputError("--write-baseline needs every shard: give it to `conform report`, with their results");
    LoadedSuite suite = load_selected(arguments.suite, arguments.options.seed);
    arguments.options.tolerances = suite.tolerances(arguments);
    if (arguments.tolerance != "budget") {
      const std::vector<Case> dropped =
          drop_inconclusive(suite.cases, arguments.options.seed, arguments.options.tolerances);
      if (!dropped.empty())
        fmt::print(stderr, "conform: warning: skipping {}, which this --tolerance makes inconclusive\n",
                   counted(std::ssize(dropped), "derived case"));
      for (const Case& problem : dropped) suite.excluded.add(problem, "tolerance");
    }
    run_ = describe_run(arguments, suite);
    run_.allow_inconclusive = command_.publish.allow_inconclusive;
    cases_ = std::move(suite.cases);
    for (const Case& problem : cases_) positions_.emplace(problem.id, positions_.size());
    if (command_.shard) {
      run_.shard = {command_.shard->index, command_.shard->count, std::ssize(cases_)};
      keep_shard(*command_.shard, cases_);
      run_.cases_selected = std::ssize(cases_);
    }
    require_memory_for(cases_, std::max<size_t>(command_.backends.size(), 1));
    publisher_.emplace(command_.publish);
    journal_ = open_journal(command_);
  }

  ExitStatus run() {
    try {
      require_known_answers();
      Backends backends = open_chosen_backends(command_, cases_);
      for (const auto& backend : backends) run_.backends.push_back(describe_backend(*backend));
      run_remaining(std::move(backends));
    } catch (const Interrupted&) {
      run_.backends.clear();
      for (const std::string& label : command_.backends) run_.backends.push_back({.label = label});
      run_.interrupted = true;
      run_.stopped_early = "a signal stopped it before its first case";
    }
    run_.seconds = stopwatch_.elapsed();
    if (!run_.exclusions.empty()) run_.base_commands = {base_command(command_.run, run_.backends)};
    const bool can_go_on = run_.interrupted || has_unavailable_backend(run_);
    if (can_go_on && journal_ && journal_->is_open())
      fmt::print("To continue from here, run the same command with --resume.\n");
    const ExitStatus status = publisher_->publish(run_);
    if (!can_go_on && journal_) journal_->remove();
    return status;
  }

 private:
  void require_known_answers() const {
    for (const Case& problem : cases_) {
      if (interrupt_requested()) throw Interrupted();
      const Judgement judgement = judge_known_answers(problem, command_.run.options.seed);
      if (judgement.status == Status::fail) throw InputError(describe_disagreement(problem, judgement));
    }
  }

  void run_remaining(Backends backends) {
    std::vector<Result> earlier = journal_ ? start_journal(build_of(backends)) : std::vector<Result>();
    Progress progress(stdout, detect_style(stdout, command_.publish.verbose),
                      std::ssize(cases_) * std::ssize(backends));
    const auto on_result = [&](const Case& problem, Result& result) {
      complete(problem, result);
      // A case that a backend was not there for is still to be run.
      const auto backend = std::ranges::find(run_.backends, result.backend, &BackendInfo::label);
      if (journal_ && backend->unavailable.empty()) journal_->add(result);
      progress.add(result);
    };
    run_cases(cases_, std::move(backends), command_.run.options, on_result, run_);
    progress.finish();
    std::ranges::move(earlier, std::back_inserter(run_.results));
    sort_results(run_);
  }

  // Returns the results that are resumed, and takes their cases out of those to run.
  std::vector<Result> start_journal(const std::string& build) {
    std::vector<Result> earlier =
        command_.resume ? journal_->earlier_results(run_, build) : std::vector<Result>();
    std::unordered_map<std::string_view, const Case*> own;
    for (const Case& problem : cases_) own.emplace(problem.id, &problem);
    std::erase_if(earlier, [&](const Result& result) { return !own.contains(result.case_id); });
    std::unordered_set<std::string_view> finished;
    for (Result& result : earlier) {
      // The baseline may have changed since.
      forget_baseline(result);
      complete(*own.at(result.case_id), result);
      finished.insert(result.case_id);
    }
    if (command_.resume) {
      fmt::print("{} has the results of {} of the {}.\n", terminal_safe(journal_->path()),
                 with_commas(std::ssize(finished)), counted(std::ssize(cases_), "case"));
    }
    std::erase_if(cases_, [&](const Case& problem) { return finished.contains(problem.id); });
    journal_->start(run_, build, earlier);
    return earlier;
  }

  void complete(const Case& problem, Result& result) const {
    result.position = positions_.at(problem.id);
    const bool is_shown = result.status == Status::fail || result.status == Status::inconclusive;
    publisher_->apply_baseline(result);
    result.rerun =
        is_shown || is_unexpected(result) ? rerun_command(command_.run, problem, result.backend) : "";
    if (is_shown) result.yaml = write_case(problem);
  }

  const Stopwatch stopwatch_;
  RunCommand command_;
  Run run_;
  std::vector<Case> cases_;                             // Those that this process is to run.
  std::unordered_map<std::string, int64_t> positions_;  // By id, among the cases of all shards.
  std::optional<Publisher> publisher_;
  std::optional<Journal> journal_;
};

ExitStatus run_command(RunCommand command) {
  catch_interrupts();
  return Runner(std::move(command)).run();
}

}  // namespace

void add_run_command(CommandLine& line) {
  RunCommand& given = line.keep(RunCommand{.run = {.command_line = line.words()}});
  const Command command = line.add(
      {"run",
       "Run cases on backends",
       {"conform run --tier smoke",
        "conform run --backend torch:cuda,attention=flash --tag gqa --html report.html",
        "conform run my_cases.yaml --backend ./libvendor.so --json results.json",
        "conform run --backend cuda --baseline baseline.yaml --shard 2/8 --json shard-2.json --resume"}},
      [&given] { return run_command(std::move(given)); });
  add_suite_options(command, given.run.suite);
  command.add_repeatable({"--backend", "B", kBackendHelp}, given.backends);
  add_jobs(command, given.run.options);
  add_call_options(command, given.run);
  command.add_flag("--fail-fast", "Stop at the first failure", given.run.options.fail_fast);
  command.add_parsed(
      {"--shard", "I/N", "Run only part I of N, counting from 1; `conform report` merges the parts"}, "",
      [&given](const std::string& text) { given.shard = parse_shard(text); });
  command.add_text({"--journal", "FILE",
                    "Save each result here as it finishes, for --resume (default: beside the first report)"},
                   given.journal);
  command.add_flag("--resume", "Continue an interrupted run from its journal, if there is one", given.resume);
  add_publish_options(command, given.publish);
}

}  // namespace conform
