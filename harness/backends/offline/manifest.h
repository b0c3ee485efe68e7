// An export's manifest.json, which docs/offline.md describes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "harness/backends/offline/exported_case.h"

namespace conform {

std::filesystem::path manifest_path(const std::filesystem::path& directory);

// One case's entry, as JSON. It holds no expected value, and does not say whether the call is valid.
std::string manifest_entry(const Task& task, const ExportedCase& files);
std::string render_manifest(uint64_t seed, const std::vector<std::string>& entries);

// What judging needs of a manifest.
struct Manifest {
  uint64_t seed = 0;
  std::map<std::string, std::string> stamps;  // By folder.
};

// Throws InputError.
Manifest read_manifest(const std::filesystem::path& directory);

}  // namespace conform
