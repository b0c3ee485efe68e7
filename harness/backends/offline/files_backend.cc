#include "harness/backends/offline/files_backend.h"

#include <fmt/format.h>

#include "harness/backends/offline/later_cases.h"
#include "harness/backends/offline/manifest.h"
#include "harness/backends/offline/read_answer.h"
#include "harness/system/errors.h"
#include "harness/system/files.h"
#include "harness/system/interrupts.h"
#include "harness/system/stopwatch.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

class FilesBackend : public Backend {
 public:
  FilesBackend(const std::string& label, const fs::path& directory, Manifest manifest)
      : spec_{.label = label},
        capabilities_{.reply = Reply::done,
                      .name = "files",
                      .device = "outputs computed elsewhere",
                      .takes_operators = true,
                      .takes_graphs = true},
        directory_(directory),
        manifest_(std::make_shared<Manifest>(std::move(manifest))) {}

  [[nodiscard]] const BackendSpec& spec() const override { return spec_; }
  [[nodiscard]] std::unique_ptr<Backend> clone() const override {
    return std::make_unique<FilesBackend>(*this);
  }
  [[nodiscard]] bool is_live() const override { return false; }

  const Capabilities& start() override { return capabilities_; }
  Response run(const Task& task, const RunOptions& /*options*/) override {
    const Stopwatch stopwatch;
    const fs::path folder = folder_of(task.origin.id);
    const auto stamp = manifest_->stamps.find(folder);
    if (stamp == manifest_->stamps.end())
      return Response::unsupported(
          "the export lacks this stock case, which was added after the first release; export again");
    Response response = read_answer(directory_, {folder, stamp->second, manifest_->is_all_safetensors}, task);
    response.result.seconds.compare = stopwatch.elapsed();
    return response;
  }

 private:
  BackendSpec spec_;
  Capabilities capabilities_;
  fs::path directory_;
  std::shared_ptr<const Manifest> manifest_;
};

// Why the export is not one of these cases, if so.
std::optional<std::string> find_difference(const Manifest& manifest, const std::vector<Case>& cases,
                                           uint64_t seed) {
  if (manifest.stamps.empty()) return "the export did not finish; export again";
  if (manifest.seed != seed)
    return fmt::format("the export was made with --seed {}, and this run has --seed {}", manifest.seed, seed);
  for (const Case& problem : cases) {
    if (interrupt_requested()) throw Interrupted();
    const auto exported = manifest.stamps.find(folder_of(problem.id));
    if (exported == manifest.stamps.end() && is_later_stock_case(problem)) continue;
    if (exported == manifest.stamps.end())
      return fmt::format("the export lacks the case {}; give `run` the paths and selection that `export` had",
                         problem.id);
    if (exported->second != exported_case(task_to_export(problem, seed)).stamp)
      return fmt::format("the case {} has changed since the export; export again", problem.id);
  }
  return std::nullopt;
}

}  // namespace

std::unique_ptr<Backend> open_files_backend(const std::string& text, const std::vector<Case>& cases,
                                            uint64_t seed) {
  const fs::path directory = text.substr(kFilesPrefix.size());
  if (directory.empty()) throw InputError("--backend files: needs the folder of an export, as in files:DIR");
  std::error_code ignored;
  if (!fs::exists(manifest_path(directory), ignored)) {
    throw BackendUnavailable(
        text, fmt::format("there is no {}; `conform export` makes one", manifest_path(directory).string()));
  }
  Manifest manifest = read_manifest(directory);
  if (const auto difference = find_difference(manifest, cases, seed))
    throw InputError(fmt::format("--backend {}: {}", text, *difference));
  for (const Case& problem : cases) {
    for (const fs::directory_entry& entry :
         fs::directory_iterator(directory / folder_of(problem.id), ignored))
      note_input(entry.path());
  }
  return std::make_unique<FilesBackend>(text, directory, std::move(manifest));
}

}  // namespace conform
