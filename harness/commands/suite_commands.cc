// The commands that read case files and run no backend.
#include <fmt/format.h>

#include "harness/commands/commands.h"
#include "harness/commands/shared_options.h"
#include "harness/suite/known_answers.h"
#include "harness/suite/vary/variations.h"
#include "reports/text.h"
#include "reports/wording.h"

namespace conform {
namespace {

// Only a file that has an `inconclusive` list can still hold any.
size_t print_unlisted(std::vector<Case> cases) {
  const std::vector<Case> unlisted = remove_inconclusive(cases, {.tier = Tier::huge}, /*is_finite=*/false);
  std::string file;
  for (const Case& problem : unlisted) {
    if (std::exchange(file, *problem.location.file) != *problem.location.file)
      fmt::print("{}: add these variations to `inconclusive`, since they could not test a kernel:\n",
                 terminal_safe(file));
    fmt::print("  - {}\n", terminal_safe(problem.id));
  }
  return unlisted.size();
}

ExitStatus check_command(const SuiteArguments& arguments, uint64_t seed, bool checks_list) {
  std::vector<Case> cases = load_selected(arguments, seed).cases;
  int64_t with_answers = 0;
  int64_t with_errors = 0;
  int64_t disagreements = 0;
  int64_t unconfirmed = 0;
  for (const Case& problem : cases) {
    with_answers += problem.known_outputs.empty() ? 0 : 1;
    with_errors += problem.inference.refusal ? 1 : 0;
    const Judgement judgement = judge_known_answers(problem, seed);
    if (judgement.status == Status::fail) {
      ++disagreements;
      fmt::print("{}\n", terminal_safe(describe_disagreement(problem, judgement)));
    } else if (judgement.elements_unjudged > 0) {
      ++unconfirmed;
      fmt::print("{}\n", terminal_safe(fmt::format(
                             "{}: {} of {} cannot be confirmed, as there is no single right value there",
                             problem.location.file_and_line(),
                             counted(judgement.elements_unjudged, "expected element"), problem.id)));
    }
  }
  fmt::print("The files are well formed, with {}.\n", counted(std::ssize(cases), "case"));
  if (with_errors > 0)
    fmt::print("The reference rejects the call in {}, as the file expects.\n", counted(with_errors, "case"));
  if (with_answers > 0) {
    fmt::print("The reference agrees with {} of the {} with expected outputs.\n",
               with_commas(with_answers - disagreements - unconfirmed), counted(with_answers, "case"));
  }
  const size_t unlisted = checks_list ? print_unlisted(std::move(cases)) : 0;
  return disagreements == 0 && unlisted == 0 ? ExitStatus::passed : ExitStatus::failed;
}

ExitStatus list_command(const SuiteArguments& arguments) {
  for (const Case& problem : load_selected(arguments, 0).cases) fmt::print("{}\n", terminal_safe(problem.id));
  return ExitStatus::passed;
}

}  // namespace

void add_check_command(CommandLine& line) {
  SuiteArguments& suite = line.keep(SuiteArguments{.selection = {.tier = Tier::huge}});
  uint64_t& seed = line.keep(uint64_t{0});
  bool& checks_list = line.keep(false);
  const Command command =
      line.add({"check",
                "Validate case files, and compare any expected outputs in them with the reference",
                {"conform check my_cases.yaml", "conform check cases/ --tag gqa"}},
               [&suite, &seed, &checks_list] { return check_command(suite, seed, checks_list); });
  add_suite_options(command, suite);
  add_seed(command, seed);
  command.add_flag(
      "--inconclusive",
      "Also run the reference on each variation, and print those that its file should list as inconclusive",
      checks_list);
}

void add_list_command(CommandLine& line) {
  SuiteArguments& suite = line.keep(SuiteArguments{});
  const Command command =
      line.add({"list",
                "Print the ids of cases",
                {"conform list --tier smoke", "conform list my_cases.yaml --filter 'attention/*'"}},
               [&suite] { return list_command(suite); });
  add_suite_options(command, suite);
}

}  // namespace conform
