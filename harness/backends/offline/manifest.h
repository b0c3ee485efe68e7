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
// `has_safetensors` adds the instructions for those files, and for the dtypes that .npy cannot name.
std::string render_manifest(uint64_t seed, const std::vector<std::string>& entries,
                            bool has_safetensors = false);

// What judging needs of a manifest.
struct Manifest {
  uint64_t seed = 0;
  std::map<std::string, std::string> stamps;  // By folder.
  bool is_all_safetensors = false;
};

// Throws InputError.
Manifest read_manifest(const std::filesystem::path& directory);

}  // namespace conform
