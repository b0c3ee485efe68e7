// The tensors in files that case files name. Each is read once, and converted once for each dtype.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <tuple>

#include "harness/formats/array.h"
#include "harness/formats/yaml_field.h"

namespace conform {

// `tensor` is a map with the key `file`, and perhaps `key`. Each function throws InputError.
class TensorFiles {
 public:
  using Key = std::optional<std::string>;
  // Throws ArrayError.
  using Source = std::function<FileArray(const std::filesystem::path&, const Key&)>;

  // Reads from the disk.
  TensorFiles();
  explicit TensorFiles(Source source) : source_(std::move(source)) {}

  const FileArray& array(const Field& tensor);
  // The file's shape, or the tensor's own, which a flat file may fill.
  Shape shape(const Field& tensor, DType dtype);
  SharedBytes elements(const Field& tensor, DType dtype, Overflow overflow);

 private:
  Source source_;
  std::map<std::pair<std::filesystem::path, Key>, FileArray> arrays_;  // By the path as it was written.
  std::map<std::tuple<SharedBytes, DType, Overflow>, SharedBytes> converted_;
};

}  // namespace conform
