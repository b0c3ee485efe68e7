// conform report: the verdict and the reports of a run, from the results files of its parts.
#include "harness/commands/commands.h"
#include "harness/commands/publish.h"
#include "harness/gate/merge.h"
#include "harness/gate/results_file.h"
#include "harness/system/errors.h"
#include "harness/system/files.h"

namespace conform {
namespace {

struct ReportCommand {
  std::vector<std::string> files;
  bool allow_different_builds = false;
  PublishOptions publish;
};

ExitStatus report_command(const ReportCommand& command) {
  for (const std::string& path : command.files) {
    note_input(path);
    note_input(journal_beside(path));
  }
  const Publisher publisher(command.publish);
  std::vector<RunFile> files;
  for (const std::string& path : command.files) {
    RunFile& file = files.emplace_back(RunFile{path, read_results_file(path)});
    for (BackendInfo& backend : file.run.backends) {
      if (command.allow_different_builds) backend.files.clear();
    }
    if (!command.publish.baseline.empty()) file.run.baselines.clear();
  }
  const bool is_one_selection = select_alike(files);
  Run run = merge_runs(std::move(files));
  if (!is_one_selection && !command.publish.write_baseline.empty())
    throw InputError("--write-baseline needs runs that select the same cases; give it one run at a time");
  if (command.publish.allow_inconclusive) run.allow_inconclusive = true;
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
  command.add_flag("--allow-different-builds",
                   "Merge even if a backend's files differ, as when each machine compiles the same source",
                   given.allow_different_builds);
  add_publish_options(command, given.publish);
}

}  // namespace conform
