#include "harness/gate/backend_files.h"

#include <algorithm>

#include "harness/gate/fingerprint.h"

namespace conform {

void record_file(const BackendFile& file, Run& run) {
  const auto backend = std::ranges::find(run.backends, file.backend, &BackendInfo::label);
  if (backend == run.backends.end()) return;
  std::string& hashes = backend->files[file.name];
  if (hashes.find(file.hash) == std::string::npos) hashes += (hashes.empty() ? "" : "+") + file.hash;
}

BackendFiles::BackendFiles(const Backends& backends) {
  for (const auto& backend : backends) specs_.push_back(backend->spec());
}

std::string BackendFiles::build() const {
  std::vector<std::string> files;
  for (const BackendSpec& spec : specs_) {
    std::ranges::copy_if(spec.command, std::back_inserter(files),
                         [](const std::string& word) { return word.starts_with('/'); });
  }
  std::ranges::sort(files);
  return hash_of_files(files);
}

std::vector<BackendFile> BackendFiles::update(Run& run) {
  std::vector<BackendFile> changed;
  for (const BackendSpec& spec : specs_) {
    if (spec.kind == BackendSpec::Kind::shipped) continue;
    for (const auto& [name, path] : spec.loaded->take_code()) {
      std::error_code gone;
      const std::filesystem::file_time_type time = std::filesystem::last_write_time(path, gone);
      const auto [hashed, is_new] = hashed_.try_emplace({spec.label, path}, time);
      if (gone || (!is_new && hashed->second == time)) continue;
      hashed->second = time;
      // A journal may move with the folder that the run started in.
      const std::string nearby =
          std::filesystem::path(path).lexically_proximate(std::filesystem::current_path(gone));
      changed.push_back({spec.label, name, nearby.starts_with("..") ? path : nearby, hash_of_files({path})});
      record_file(changed.back(), run);
    }
  }
  return changed;
}

}  // namespace conform
