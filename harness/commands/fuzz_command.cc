// conform fuzz: random cases, and a small one for each distinct failure.
#include "harness/commands/commands.h"
#include "harness/commands/shared_options.h"
#include "harness/commands/small_cases.h"
#include "harness/search/fuzz/triage.h"
#include "harness/suite/read_call.h"
#include "harness/suite/read_tolerance.h"
#include "harness/suite/strict_tags.h"
#include "harness/suite/write_case.h"
#include "harness/system/files.h"
#include "harness/system/interrupts.h"
#include "harness/system/output_files.h"
#include "reports/text.h"
#include "reports/wording.h"

namespace conform {
namespace {

struct FuzzCommand {
  RunArguments run;
  std::string backend;
  std::vector<std::string> files;
  std::vector<std::string> ops;
  int64_t count = 2000;
  bool conventions = false;
  std::string output;
  std::string problems;
  double shrink_seconds = 30;
  bool no_shrink = false;
};

void print_counts(const Campaign& campaign) {
  constexpr auto kRow = "{:<24}{:>10}{:>26}{:>13}{:>10}\n";
  fmt::print(kRow, "operator", "passed", "invalid calls rejected", "unsupported", "failed");
  for (const auto& [op, n] : campaign.counts)
    fmt::print(kRow, op, with_commas(n.passed), with_commas(n.rejected), with_commas(n.unsupported),
               with_commas(n.failed));
  if (campaign.inconclusive > 0)
    fmt::print("Not counted: {} whose error bounds were too wide to tell right from wrong.\n",
               counted(campaign.inconclusive, "case"));
  fmt::print("\n");
  std::fflush(stdout);
}

std::string_view remark_on(const FuzzFinding& finding) {
  if (finding.state == FuzzFinding::State::flaky)
    return " It did not fail in a fresh process: the failure is intermittent, or an earlier case corrupted "
           "the backend.";
  return finding.state == FuzzFinding::State::partly_shrunk ? " It may shrink further." : "";
}

void save_findings(const std::vector<FuzzFinding>& findings, const FuzzCommand& command) {
  std::vector<Case> cases;
  for (const FuzzFinding& finding : findings) {
    Case& problem = cases.emplace_back(finding.problem);
    keep_only_strict_tags(problem);
    problem.tags.emplace_back("fuzz");
    problem.about = fmt::format("Found by conform fuzz: fails on {} ({}), as did {}.{}", command.backend,
                                name_of(finding.symptom.kind), counted(finding.failures, "random case"),
                                remark_on(finding));
  }
  if (!command.output.empty()) save_cases(cases, command.output);
}

std::vector<FuzzFinding> report_findings(const Campaign& campaign, const Backend& backend,
                                         const FuzzCommand& command) {
  const auto on_finding = [&](const std::vector<FuzzFinding>& findings) {
    const FuzzFinding& last = findings.back();
    fmt::print("Distinct failure {}, from {}.{}\n{}\n", findings.size(), last.problem.id, remark_on(last),
               describe_failure(last.problem, last.result));
    std::fflush(stdout);
    // So that a run that is killed keeps what it found. A pipe takes only the final list.
    if (!command.output.empty() && is_kept_file(command.output)) save_findings(findings, command);
  };
  std::vector<FuzzFinding> findings = triage(campaign.failures, backend, command.run.options,
                                             command.no_shrink ? 0 : command.shrink_seconds, on_finding);
  if (!findings.empty()) save_findings(findings, command);
  return findings;
}

ExitStatus conclude(const Campaign& campaign, const std::vector<FuzzFinding>& findings, FuzzCommand command) {
  const std::string ran =
      fmt::format("{} on {}", counted(campaign.done, "random case"), terminal_safe(command.backend));
  if (!findings.empty() && command.output.empty())
    fmt::print("Give --output F.yaml to save these as cases.\n");
  if (!findings.empty() && !command.output.empty()) {
    Case first = findings[0].problem;
    first.location.file = std::make_shared<std::string>(command.output);
    command.run.suite.paths = {command.output};
    fmt::print("Wrote {}\nTo run the first: {}\n", terminal_safe(command.output),
               rerun_command(command.run, first, command.backend));
  }
  const std::string found =
      fmt::format("{} among {} of {}", counted(std::ssize(findings), "distinct failure"),
                  counted(std::ssize(campaign.failures), "failing case"), ran);
  if (!campaign.stopped_early.empty() || interrupt_requested()) {
    fmt::print("INCOMPLETE: {}; {}.\n", found,
               campaign.stopped_early.empty() ? "it was interrupted" : terminal_safe(campaign.stopped_early));
    return ExitStatus::broken;
  }
  if (!findings.empty()) {
    fmt::print("FAILED: {}.\n", found);
  } else if (campaign.elements_compared == 0) {
    fmt::print("FAILED: nothing was tested, since no output element was compared in {}.\n", ran);
  } else {
    fmt::print("PASSED: no failure in {}, with {} compared.\n", ran,
               counted(campaign.elements_compared, "output element"));
    return ExitStatus::passed;
  }
  return ExitStatus::failed;
}

ExitStatus fuzz_command(FuzzCommand command) {
  RunOptions& options = command.run.options;
  const FileOperators own = load_operators(command.files);
  options.tolerances =
      read_tolerances(command.run.tolerance, command.run.rounding, operator_names(own.by_name.get()));
  // The seed is in each problem's name, which seeds its inputs. So a saved case needs no --seed.
  ProblemGenerator generator(command.ops, std::exchange(options.seed, 0), command.conventions, own,
                             options.tolerances);
  const OutputFiles outputs({command.output, command.problems});

  catch_interrupts();
  const std::unique_ptr<Backend> backend = open_live_backend(command.backend, generator.operators(), options);
  outputs.require_unread();
  if (command.ops.empty() && command.files.empty())
    generator.keep_listed(backend->clone()->start().operators);
  StatusLine status;
  status.show("Drawing cases");
  std::vector<Case> drawn;
  const auto on_drawn = [&](const std::vector<Case>& batch) {
    if (command.problems.empty()) return;
    drawn.insert(drawn.end(), batch.begin(), batch.end());
    if (is_kept_file(command.problems) || std::ssize(drawn) == command.count)
      write_file(command.problems, write_cases(drawn));
  };
  const Campaign campaign =
      run_campaign(generator, command.count, *backend, options, on_drawn, [&](const Campaign& so_far) {
        status.show(fmt::format("[{}/{}] {} failed", with_commas(so_far.done), with_commas(command.count),
                                with_commas(std::ssize(so_far.failures))));
      });
  status.erase();
  print_counts(campaign);
  return conclude(campaign, report_findings(campaign, *backend, command), command);
}

}  // namespace

void add_fuzz_command(CommandLine& line) {
  FuzzCommand& given = line.keep(FuzzCommand{.run = {.command_line = line.words()}});
  const Command command =
      line.add({"fuzz",
                "Run random cases, and shrink each distinct failure to a small case",
                {"conform fuzz --backend ./libvendor.so --count 20000 --output found.yaml",
                 "conform fuzz --backend torch --op attention --seed 7 --output found.yaml",
                 "conform fuzz ops.yaml --op gated_norm --backend python:kernels.py"}},
               [&given] { return fuzz_command(std::move(given)); });
  command.add_arguments("FILE", "Case files that define the operators to test (default: the stock operators)",
                        given.files);
  command.add_text({"--backend", "B", kBackendHelp}, given.backend, Presence::required);
  command.add_repeatable({"--op", "OP", "Only this operator; 'graph' means graphs of several"}, given.ops);
  command.add_whole_number("--count", "How many random cases to run", given.count, 1, INT32_MAX);
  command.add_flag("--conventions",
                   "Also test behaviour on which correct libraries differ, such as a fully masked row",
                   given.conventions);
  command.add_text({"--output", "F.yaml", "Where to write a small case for each distinct failure"},
                   given.output);
  command.add_text({"--problems", "F.yaml", "Also write every random case to this file"}, given.problems);
  command.add_seconds("--shrink-seconds", "The longest to spend on shrinking one failure",
                      given.shrink_seconds);
  command.add_flag("--no-shrink", "Keep the smallest failing case of each kind, without shrinking it",
                   given.no_shrink);
  add_jobs(command, given.run.options);
  add_call_options(command, given.run);
}

}  // namespace conform
