// The .npy files that case files name. Each is read once, and converted once for each dtype.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <tuple>

#include "harness/formats/npy_convert.h"
#include "harness/formats/yaml_field.h"

namespace conform {

// `tensor` is a map with the key `file`. Each function throws InputError.
class TensorFiles {
 public:
  // Throws NpyError.
  using Source = std::function<NpyArray(const std::filesystem::path&)>;

  // Reads from the disk.
  TensorFiles();
  explicit TensorFiles(Source source) : source_(std::move(source)) {}

  const NpyArray& array(const Field& tensor);
  // The file's shape, or the tensor's own, which a flat file may fill.
  Shape shape(const Field& tensor);
  SharedBytes elements(const Field& tensor, DType dtype, Overflow overflow);

 private:
  Source source_;
  std::map<std::filesystem::path, NpyArray> arrays_;  // By the path as it was written.
  std::map<std::tuple<SharedBytes, DType, Overflow>, SharedBytes> converted_;
};

}  // namespace conform
