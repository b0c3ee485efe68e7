// conform run: bad input is rejected before the first case starts.
#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>

#include "harness/backends/default_backend.h"
#include "harness/backends/offline/files_backend.h"
#include "harness/commands/commands.h"
#include "harness/commands/describe_run.h"
#include "harness/commands/publish.h"
#include "harness/commands/shared_options.h"
#include "harness/gate/journal.h"
#include "harness/gate/results_file.h"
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
  bool debug = false;
  std::string debugger;
  PublishOptions publish;
};

// One call on the case's own inputs, so that a breakpoint is met once.
void prepare_debugging(RunCommand& command, size_t cases) {
  if (command.backends.size() != 1 || command.backends[0].starts_with(kFilesPrefix))
    throw InputError("--debug and --debugger need one --backend that runs, as in a failure's rerun command");
  if (cases != 1) {
    throw InputError(fmt::format(
        "--debug and --debugger take one case, but {} are selected; choose one with --filter", cases));
  }
  RunOptions& options = command.run.options;
  options.debugger = command.debugger;
  options.single_call = true;
  options.explain_seconds = 0;
}

Backends open_chosen_backends(const RunCommand& command, const std::vector<Case>& cases) {
  Backends backends = open_backends(command.backends, cases, command.run.options);
  if (backends.empty()) backends.push_back(open_default_backend(cases, command.run.options));
  return backends;
}

// The one that was asked for, else one beside the first report that goes to a file, else empty.
std::string journal_path(const RunCommand& command) {
  const auto is_file = [](const std::string& path) {
    return destination_of(path).kind == Destination::Kind::file;
  };
  std::vector<std::string> outputs = command.publish.output_paths();
  require_distinct(outputs);
  const std::vector<std::string> reports = command.publish.report_paths();
  const auto report = std::ranges::find_if(reports, is_file);
  std::string path =
      command.journal.empty() && report != reports.end() ? journal_beside(*report) : command.journal;
  if (path.empty() && command.resume)
    throw InputError("--resume needs the journal: give the --json or the --journal that the first run had");
  // Otherwise the error would name only the journal beside it.
  if (report != reports.end()) require_writable(*report);
  outputs.push_back(path);
  require_distinct(outputs);
  if (!path.empty() && !is_file(path))
    throw InputError(fmt::format("--journal {}: a journal must be an ordinary file", path));
  return path;
}

class Runner {
 public:
  Runner(RunCommand command, const std::string& journal)
      : command_(std::move(command)), journal_file_({journal}, "journal"), publisher_(command_.publish) {
    RunArguments& arguments = command_.run;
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
    if (command_.debug || !command_.debugger.empty()) prepare_debugging(command_, suite.cases.size());
    run_ = describe_run(arguments, suite);
    run_.allow_inconclusive = command_.publish.allow_inconclusive;
    cases_ = std::move(suite.cases);
    for (const Case& problem : cases_) positions_.emplace(problem.id, positions_.size());
    for (const Case& problem : cases_) publisher_.note_selected(problem.id);
    if (command_.shard) {
      run_.shard = {command_.shard->index, command_.shard->count, std::ssize(cases_)};
      keep_shard(*command_.shard, cases_);
      run_.cases_selected = std::ssize(cases_);
    }
    require_memory_for(cases_, std::max<size_t>(command_.backends.size(), 1));
    publisher_.require_unread();
    if (!journal.empty()) journal_.emplace(journal);
  }

  ExitStatus run() {
    try {
      require_known_answers();
      Backends backends = open_chosen_backends(command_, cases_);
      for (const auto& backend : backends) run_.backends.push_back(describe_backend(*backend));
      publisher_.require_unread();
      journal_file_.require_unread();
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
    const ExitStatus status = publisher_.publish(run_);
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
    BackendFiles files(backends);
    files.update(run_);
    std::vector<Result> earlier = journal_ ? start_journal(files.build()) : std::vector<Result>();
    Progress progress(stdout, detect_style(stdout, command_.publish.verbose),
                      std::ssize(cases_) * std::ssize(backends));
    const auto on_result = [&](const Case& problem, Result& result) {
      complete(problem, result);
      for (const BackendFile& file : files.update(run_)) {
        if (journal_) journal_->add(file);
      }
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
    Journal::Contents earlier = command_.resume ? journal_->earlier(run_, build) : Journal::Contents();
    for (const BackendFile& file : earlier.files) record_file(file, run_);
    std::unordered_map<std::string_view, const Case*> own;
    for (const Case& problem : cases_) own.emplace(problem.id, &problem);
    std::erase_if(earlier.results, [&](const Result& result) { return !own.contains(result.case_id); });
    std::unordered_set<std::string_view> finished;
    for (Result& result : earlier.results) {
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
    return std::move(earlier.results);
  }

  void complete(const Case& problem, Result& result) const {
    result.position = positions_.at(problem.id);
    const bool is_shown = result.status == Status::fail || result.status == Status::inconclusive;
    publisher_.apply_baseline(result);
    result.rerun =
        is_shown || is_unexpected(result) ? rerun_command(command_.run, problem, result.backend) : "";
    if (is_shown) result.yaml = write_case(problem);
  }

  const Stopwatch stopwatch_;
  RunCommand command_;
  Run run_;
  std::vector<Case> cases_;                             // Those that this process is to run.
  std::unordered_map<std::string, int64_t> positions_;  // By id, among the cases of all shards.
  OutputFiles journal_file_;
  Publisher publisher_;
  std::optional<Journal> journal_;
};

ExitStatus run_command(RunCommand command) {
  // Wrong usage touches no file.
  if (command.shard && !command.publish.write_baseline.empty())
    throw InputError("--write-baseline needs every shard: give it to `conform report`, with their results");
  const std::string journal = journal_path(command);
  catch_interrupts();
  return Runner(std::move(command), journal).run();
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
  command.add_flag("--debug", "Run one case with the terminal and no time limit, for breakpoint() and pdb",
                   given.debug);
  command.add_text(
      {"--debugger", "COMMAND", "As --debug, with the backend under a command such as 'gdb --args'"},
      given.debugger);
  add_publish_options(command, given.publish);
}

}  // namespace conform
