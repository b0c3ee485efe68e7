#include "harness/backends/loaded_files.h"

#include <utility>

#include "harness/system/files.h"

namespace conform {

void LoadedFiles::add(const std::vector<LoadedFile>& files) {
  for (const LoadedFile& file : files) {
    note_input(file.path);
    const std::scoped_lock lock(mutex_);
    if (!file.name.empty()) code_.emplace(file.name, file.path);
  }
}

std::map<std::string, std::string> LoadedFiles::take_code() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(code_, {});
}

}  // namespace conform
