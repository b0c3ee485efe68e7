// conform shrink: one failing case, made as small as it will go.
#include <algorithm>

#include "harness/commands/commands.h"
#include "harness/commands/shared_options.h"
#include "harness/commands/small_cases.h"
#include "harness/gate/baseline/patterns.h"
#include "harness/run/scheduler.h"
#include "harness/search/shrink/search.h"
#include "harness/search/shrink/shrink.h"
#include "harness/suite/strict_tags.h"
#include "harness/system/interrupts.h"
#include "harness/system/output_files.h"
#include "reports/text.h"
#include "reports/wording.h"

namespace conform {
namespace {

struct ShrinkCommand {
  RunArguments run;
  std::string backend;
  std::string output;
  double seconds = 120;
};

Case only_case(const std::vector<Case>& cases, const SuiteArguments& suite) {
  // An id may also be the name of a whole matrix.
  for (const Case& problem : cases) {
    if (cases.size() == 1 || suite.selection.filters == std::vector{problem.id}) return problem;
  }
  throw InputError(
      fmt::format("shrink takes one case, but {} are selected; choose one, for example with --filter {}",
                  with_commas(std::ssize(cases)), shell_quote(pattern_for(cases[0].id))));
}

Case labelled(Shrunk shrunk, const ShrinkCommand& command) {
  Case& problem = shrunk.problem;
  const uint64_t seed = command.run.options.seed;
  const bool needs_seed =
      seed != 0 && std::ranges::any_of(problem.inputs, [](const TensorSpec& in) { return !in.literal; });
  problem.about = fmt::format("Shrunk from {}, which fails on {}{}.", problem.id, command.backend,
                              needs_seed ? fmt::format(" with --seed {}", seed) : "");
  // Another name, so that it can join the suite that it came from.
  problem.id = problem.name + "/shrunk";
  keep_only_strict_tags(problem);
  problem.tier = Tier::full;
  return problem;
}

std::string_view ending(Shrunk::End end) {
  if (end == Shrunk::End::out_of_time)
    return "Out of time (a larger --seconds may shrink it further). Shrunk";
  return end == Shrunk::End::interrupted ? "Interrupted (it may shrink further). Shrunk" : "Shrunk";
}

void print_rerun(ShrinkCommand command, Case saved) {
  command.run.suite.paths = {command.output};
  saved.location.file = std::make_shared<std::string>(command.output);
  fmt::print("To run it: {}\n", rerun_command(command.run, saved, command.backend));
}

ExitStatus shrink_command(ShrinkCommand command) {
  RunOptions& options = command.run.options;
  command.run.suite.selection.tier = Tier::huge;
  const LoadedSuite suite = load_selected(command.run.suite, options.seed);
  options.tolerances = suite.tolerances(command.run);
  const Case problem = only_case(suite.cases, command.run.suite);
  require_memory_for({problem}, 1);
  const OutputFiles output({command.output});

  catch_interrupts();
  const std::unique_ptr<Backend> backend =
      open_live_backend(command.backend, operators_in({&problem, 1}), options);
  output.require_unread();
  const Tester test = tester_of(*backend, options);
  const Result failure = test(problem, {});
  const std::string subject = terminal_safe(problem.id);
  if (failure.status != Status::fail) {
    fmt::print("Nothing to shrink: {} {} on {}.\n", subject,
               failure.status == Status::pass ? "passes" : fmt::format("is {}", name_of(failure.status)),
               terminal_safe(command.backend));
    return ExitStatus::failed;
  }
  fmt::print("{} fails:\n{}\n", subject, describe_failure(problem, failure));
  std::fflush(stdout);

  const Stopwatch stopwatch;
  StatusLine status;
  const auto on_step = [&](const Case& smaller) {
    status.show("Down to " + counted(element_total(smaller), "element"));
  };
  const Shrunk shrunk = shrink(problem, failure, test, {options.seed, command.seconds, on_step});
  status.erase();
  const Case saved = labelled(shrunk, command);
  save_cases({saved}, command.output);
  fmt::print("{} from {} to {} in {}, {}.\n{}\nWrote {}\n", ending(shrunk.end),
             with_commas(element_total(problem)), counted(element_total(shrunk.problem), "element"),
             counted(shrunk.runs, "run"), duration_text(stopwatch.elapsed()),
             describe_failure(shrunk.problem, shrunk.result), terminal_safe(command.output));
  if (is_kept_file(command.output)) print_rerun(command, saved);
  if (shrunk.depends_on_history)
    fmt::print(
        "A smaller case failed too, but not in a fresh process: the backend's results depend on earlier "
        "calls, or vary from run to run.\n");
  return shrunk.end == Shrunk::End::interrupted ? ExitStatus::broken : ExitStatus::passed;
}

}  // namespace

void add_shrink_command(CommandLine& line) {
  ShrinkCommand& given = line.keep(ShrinkCommand{.run = {.command_line = line.words()}});
  const Command command = line.add({"shrink",
                                    "Find the smallest case that still fails in the same way",
                                    {"conform shrink my_cases.yaml --filter 'decode@dtype=f16,keys=257' "
                                     "--backend ./libvendor.so --output small.yaml"}},
                                   [&given] { return shrink_command(std::move(given)); });
  SuiteArguments& suite = given.run.suite;
  command.add_arguments("PATH", "Case files, or folders of them (default: the stock suite)", suite.paths);
  command.add_repeatable({"--filter", "ID", "The id of the case to shrink, if the files have several"},
                         suite.selection.filters);
  command.add_text({"--backend", "B", kBackendHelp}, given.backend, Presence::required);
  command.add_text({"--output", "F.yaml", "Where to write the shrunk case"}, given.output,
                   Presence::required);
  command.add_seconds("--seconds", "Stop after this long, and keep the smallest failing case so far",
                      given.seconds);
  add_call_options(command, given.run);
}

}  // namespace conform
