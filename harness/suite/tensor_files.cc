#include "harness/suite/tensor_files.h"

#include <algorithm>

#include <fmt/core.h>

#include "harness/suite/limits.h"
#include "harness/suite/read_tensor.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

fs::path path_of(const Field& file) { return fs::path(*file.location().file).parent_path() / file.text(); }

[[noreturn]] void fail_in_file(const Field& file, std::string_view reason) {
  file.fail(fmt::format("{}: {}", path_of(file).string(), reason));
}

// A path that was written on Windows has backslashes.
fs::path file_identity(const fs::path& path) {
  std::string with_slashes = path.string();
  std::ranges::replace(with_slashes, '\\', '/');
  for (const fs::path& candidate : {path, fs::path(with_slashes)}) {
    std::error_code missing;
    if (fs::path identity = fs::canonical(candidate, missing); !missing) return identity;
  }
  return path;  // Reading it says what is wrong.
}

}  // namespace

TensorFiles::TensorFiles()
    : source_([read = std::map<fs::path, NpyArray>()](const fs::path& path) mutable {
        const fs::path identity = file_identity(path);
        if (!read.contains(identity)) read.emplace(identity, read_npy(identity));
        return read.at(identity);
      }) {}

const NpyArray& TensorFiles::array(const Field& tensor) {
  const Field file = tensor.at("file");
  const fs::path path = path_of(file);
  if (const auto found = arrays_.find(path); found != arrays_.end()) return found->second;
  try {
    return arrays_.emplace(path, source_(path)).first->second;
  } catch (const NpyError& error) {
    fail_in_file(file, error.what());
  }
}

Shape TensorFiles::shape(const Field& tensor) {
  const Shape& stored = array(tensor).shape;
  const std::optional<Field> stated = tensor.find("shape");
  if (!stated) {
    if (stored.size() > kMostAxes)
      fail_in_file(tensor.at("file"),
                   fmt::format("rank {} is past the limit of {}", stored.size(), kMostAxes));
    return stored;
  }
  Shape shape = read_shape(*stated);
  if (shape != stored && stored != Shape{element_count(shape)})
    fail_in_file(tensor.at("file"),
                 fmt::format("its shape is {}, not {}", to_string(stored), to_string(shape)));
  return shape;
}

SharedBytes TensorFiles::elements(const Field& tensor, DType dtype, Overflow overflow) {
  const NpyArray& source = array(tensor);
  SharedBytes& elements = converted_[{source.elements, dtype, overflow}];
  try {
    if (!elements) elements = elements_as(source, dtype, overflow);
  } catch (const NpyError& error) {
    fail_in_file(tensor.at("file"), error.what());
  }
  return elements;
}

}  // namespace conform
