// The code that a run's backends load. If it changes, they are other backends, whatever version they give.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/backends/backend.h"
#include "reports/results.h"

namespace conform {

struct BackendFile {
  std::string backend;  // Its label.
  std::string name;     // As in BackendInfo::files.
  std::string path;
  std::string hash;
};

// A name that is given several hashes keeps them all, and so matches no single version.
void record_file(const BackendFile& file, Run& run);

class BackendFiles {
 public:
  explicit BackendFiles(const Backends& backends);

  // A hash of the files that start the workers, which are partly conform's and this machine's.
  [[nodiscard]] std::string build() const;

  // Records in the run what has been loaded since the last call, and returns what is new or has changed.
  // Shipped backends have none, since each machine may build them for its own device.
  std::vector<BackendFile> update(Run& run);

 private:
  std::vector<BackendSpec> specs_;
  // By label and path, so that a worker's restart costs no hashing.
  std::map<std::pair<std::string, std::string>, std::filesystem::file_time_type> hashed_;
};

}  // namespace conform
