// conform diff: what changed between two results files.
#include <cmath>

#include <fmt/format.h>

#include "harness/commands/commands.h"
#include "harness/commands/earlier_reports.h"
#include "harness/gate/diff.h"
#include "harness/gate/results_file.h"
#include "harness/system/files.h"
#include "harness/system/output_files.h"
#include "reports/markdown.h"

namespace conform {
namespace {

struct DiffArguments {
  std::vector<std::string> files;
  int64_t margin_percent = std::lround(kDefaultMargin * 100);
  bool all = false;
  std::string markdown;
};

ExitStatus diff_command(const DiffArguments& arguments) {
  if (arguments.files.size() != 2) {
    throw InputError(
        fmt::format("diff takes two results files, the old and the new, not {}; "
                    "`conform report` merges shards into one",
                    arguments.files.size()));
  }
  for (const std::string& path : arguments.files) note_input(path);
  const OutputFiles output({arguments.markdown});
  retire_report(arguments.markdown, render_markdown(unfinished_run()));
  const Run before = read_results_file(arguments.files[0]);
  const Run after = read_results_file(arguments.files[1]);

  const Diff diff = diff_runs(before, after, static_cast<double>(arguments.margin_percent) / 100);
  if (!arguments.markdown.empty()) write_report(arguments.markdown, render_diff_markdown(diff));
  fmt::print("{}", render_diff(diff, detect_style(stdout, arguments.all)));
  return diff.passed ? ExitStatus::passed : ExitStatus::failed;
}

}  // namespace

void add_diff_command(CommandLine& line) {
  DiffArguments& given = line.keep(DiffArguments{});
  const Command command =
      line.add({"diff",
                "Show what broke, was fixed or got less accurate between two runs",
                {"conform diff main.json branch.json",
                 "conform diff old_driver.json new_driver.json --all --markdown changes.md"}},
               [&given] { return diff_command(given); });
  command.add_arguments("OLD_AND_NEW", "Two files from --json", given.files, Presence::required);
  command.add_whole_number(
      "--margin",
      "A passing case counts as less accurate if its worst error/bound doubles, and grows by more than N/100",
      given.margin_percent, 0, 100);
  command.add_flag("--all", "List every case that changed", given.all);
  command.add_text({"--markdown", "FILE", "Write the changes as Markdown"}, given.markdown);
}

}  // namespace conform
