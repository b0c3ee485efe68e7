// A tensor's file on the disk. It is safetensors if its name ends so, and otherwise .npy.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "harness/formats/array.h"

namespace conform {

inline constexpr std::string_view kNpyExtension = ".npy";
inline constexpr std::string_view kSafetensorsExtension = ".safetensors";

// .npy, unless it is a float type that only safetensors can name.
constexpr std::string_view extension_for(DType dtype) {
  return is_storage_only(dtype) ? kSafetensorsExtension : kNpyExtension;
}

// `key` names one tensor of a safetensors file. Throws ArrayError.
FileArray read_array(const std::filesystem::path& path, const std::optional<std::string>& key = std::nullopt);

// Throws as write_file does.
void write_array(const std::filesystem::path& path, const TensorView& tensor);

}  // namespace conform
