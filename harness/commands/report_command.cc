// conform report: the verdict and the reports of a run, from the results files of its parts.
#include <filesystem>

#include <fmt/format.h>

#include "harness/commands/commands.h"
#include "harness/commands/publish.h"
#include "harness/gate/journal.h"
#include "harness/gate/merge.h"
#include "harness/gate/results_file.h"
#include "harness/gate/verdict.h"
#include "harness/system/errors.h"

namespace conform {
namespace {

struct ReportCommand {
  std::vector<std::string> files;
  PublishOptions publish;
};

// A run that finishes removes its journal. So finished results beside one are left from an earlier run, and
// must not stand in for the one that was killed.
void require_current(const RunFile& file) {
  const std::string journal = journal_beside(file.path);
  if (std::error_code ignored; !is_complete(file.run) || !std::filesystem::exists(journal, ignored)) return;
  throw InputError(
      fmt::format("{}: these results are from an earlier run, since {} shows a later one that is unfinished; "
                  "continue that with --resume, or delete the journal to use these",
                  file.path, journal));
}

ExitStatus report_command(const ReportCommand& command) {
  std::vector<RunFile> files;
  for (const std::string& path : command.files) {
    RunFile& file = files.emplace_back(RunFile{path, read_results_file(path)});
    require_current(file);
    if (!command.publish.baseline.empty()) file.run.baselines.clear();
  }
  const bool is_one_selection = select_alike(files);
  Run run = merge_runs(std::move(files));
  if (!is_one_selection && !command.publish.write_baseline.empty())
    throw InputError("--write-baseline needs runs that select the same cases; give it one run at a time");
  if (command.publish.allow_inconclusive) run.allow_inconclusive = true;
  const Publisher publisher(command.publish);
  for (Result& result : run.results) publisher.apply_baseline(result);
  return publisher.publish(run);
}

}  // namespace

void add_report_command(CommandLine& line) {
  ReportCommand& given = line.keep(ReportCommand{});
  const Command command =
      line.add({"report",
                "Merge results files, and write reports from them",
                {"conform report results.json --html report.html",
                 "conform report shard-*.json --baseline baseline.yaml --json results.json",
                 "conform report onnxruntime.json jax.json torch-cuda.json --html comparison.html",
                 "conform report cuda.json torch.json --write-baseline baseline.yaml"}},
               [&given] { return report_command(given); });
  command.add_arguments("RESULTS", "Files that --json wrote", given.files, Presence::required);
  add_publish_options(command, given.publish);
}

}  // namespace conform
