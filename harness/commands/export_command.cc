// conform export: writes inputs and the manifest, and never removes or replaces any other file.
#include <algorithm>

#include <fmt/format.h>

#include "harness/backends/offline/manifest.h"
#include "harness/commands/commands.h"
#include "harness/commands/shared_options.h"
#include "harness/formats/array_file.h"
#include "harness/run/scheduler.h"
#include "harness/system/files.h"
#include "harness/system/output_files.h"
#include "reports/text.h"
#include "reports/wording.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

// The export that is in the folder already, which may have no cases.
Manifest claim_folder(const fs::path& directory) {
  if (directory.empty()) throw InputError("--output needs the name of a folder");
  std::error_code error;
  if (fs::exists(manifest_path(directory), error)) {
    Manifest earlier = read_manifest(directory);
    forget_input(manifest_path(directory));
    return earlier;
  }
  if (fs::exists(directory, error) &&
      !(fs::is_directory(directory, error) && fs::is_empty(directory, error))) {
    throw InputError(
        fmt::format("{}: it is neither an empty folder nor an earlier export", directory.string()));
  }
  return {};
}

// A case may read what an earlier export wrote.
void require_inputs_unread(const fs::path& folder) {
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (entry.is_regular_file(absent) && entry.path().filename().string().starts_with("input-"))
      require_not_input(entry.path());
  }
}

void write_inputs(const fs::path& directory, const ExportedCase& files, const Task& task) {
  fs::create_directories(directory / files.folder);
  for (size_t i = 0; i < task.inputs.size(); ++i) {
    const TensorView& input = task.inputs[i].operand().view;
    write_array(directory / files.input(i, input.desc.dtype), input);
    if (!is_tiled(input.desc.layout)) continue;
    write_array(directory / files.input_buffer(i, input.desc.dtype),
                {make_desc(input.desc.dtype, {storage_count(input.desc)}), input.data});
  }
}

bool has_dtype_that_npy_lacks(const Case& problem) {
  return std::ranges::any_of(problem.inference.values,
                             [](const OutputDesc& value) { return row_of(value.desc.dtype).npy_kind == 0; });
}

ExitStatus export_command(const SuiteArguments& arguments, uint64_t seed, const std::string& directory,
                          bool is_all_safetensors) {
  const std::vector<Case> cases = load_selected(arguments, seed).cases;
  require_memory_for(cases, 1);
  const Manifest earlier = claim_folder(directory);
  for (const Case& problem : cases) require_inputs_unread(directory / folder_of(problem.id));
  const OutputFiles manifest({manifest_path(directory).string()}, "export");
  // If this export is cut short, no manifest may describe inputs that have been replaced.
  write_file(manifest_path(directory), render_manifest(seed, {}));

  std::vector<std::string> entries;
  int64_t changed = 0;
  for (const Case& problem : cases) {
    const Task task = task_to_export(problem, seed);
    ExportedCase files = exported_case(task);
    files.is_all_safetensors = is_all_safetensors;
    write_inputs(directory, files, task);
    entries.push_back(manifest_entry(task, files));
    const auto before = earlier.stamps.find(files.folder);
    if (before != earlier.stamps.end() && before->second != files.stamp) ++changed;
  }
  write_file(manifest_path(directory),
             render_manifest(seed, entries,
                             is_all_safetensors || std::ranges::any_of(cases, has_dtype_that_npy_lacks)));

  fmt::print("Exported {}. {} says what to compute, and which files to write.\n",
             counted(std::ssize(cases), "case"), terminal_safe(manifest_path(directory).string()));
  if (changed > 0)
    fmt::print(
        "{} differ from the earlier export. Their old answers are left in place, and will be rejected.\n",
        changed);
  fmt::print(
      "To check the answers, give `conform run` the same paths, selection and seed, and --backend {}\n",
      terminal_safe(shell_quote("files:" + directory)));
  return ExitStatus::passed;
}

}  // namespace

void add_export_command(CommandLine& line) {
  SuiteArguments& suite = line.keep(SuiteArguments{});
  uint64_t& seed = line.keep(uint64_t{0});
  std::string& directory = line.keep(std::string());
  bool& safetensors = line.keep(false);
  const Command command =
      line.add({"export",
                "Write inputs as .npy or safetensors files with a manifest, for a simulator or a board",
                {"conform export --tier smoke --output exported",
                 "conform run --tier smoke --backend files:exported"}},
               [&suite, &seed, &directory, &safetensors] {
                 return export_command(suite, seed, directory, safetensors);
               });
  add_suite_options(command, suite);
  add_seed(command, seed);
  command.add_text({"--output", "DIR", "A new or empty folder, or an earlier export"}, directory,
                   Presence::required);
  command.add_flag("--safetensors", "Use safetensors for every file, not only for floats of under 16 bits",
                   safetensors);
}

}  // namespace conform
