#include "harness/suite/tensor_files.h"

#include <algorithm>

#include <fmt/format.h>

#include "harness/formats/array_file.h"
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
fs::path existing_path(const fs::path& path) {
  std::string with_slashes = path.string();
  std::ranges::replace(with_slashes, '\\', '/');
  std::error_code ignored;
  // If neither exists, reading it says what is wrong.
  return !fs::exists(path, ignored) && fs::exists(with_slashes, ignored) ? fs::path(with_slashes) : path;
}

}  // namespace

TensorFiles::TensorFiles()
    : source_([read = decltype(arrays_)()](const fs::path& written, const Key& key) mutable {
        // A link's target need not have the extension, as in a cache of models, so the link is what is read.
        const fs::path path = existing_path(written);
        std::error_code missing;
        const std::pair identity(fs::canonical(path, missing), key);
        if (missing || !read.contains(identity)) read.insert_or_assign(identity, read_array(path, key));
        return read.at(identity);
      }) {}

const FileArray& TensorFiles::array(const Field& tensor) {
  const Field file = tensor.at("file");
  const std::optional<Field> key = tensor.find("key");
  const std::pair name(path_of(file), key ? Key(key->text()) : std::nullopt);
  if (const auto found = arrays_.find(name); found != arrays_.end()) return found->second;
  try {
    return arrays_.emplace(name, source_(name.first, name.second)).first->second;
  } catch (const ArrayError& error) {
    fail_in_file(file, error.what());
  }
}

Shape TensorFiles::shape(const Field& tensor, DType dtype) {
  const FileArray& source = array(tensor);
  Shape stored;
  try {
    stored = shape_as(source, dtype);
  } catch (const ArrayError& error) {
    fail_in_file(tensor.at("file"), error.what());
  }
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
                 fmt::format("its shape is {}{}, not {}", to_string(stored),
                             stored == source.shape ? "" : " with two elements to a byte", to_string(shape)));
  return shape;
}

SharedBytes TensorFiles::elements(const Field& tensor, DType dtype, Overflow overflow) {
  const FileArray& source = array(tensor);
  SharedBytes& elements = converted_[{source.elements, dtype, overflow}];
  try {
    if (!elements) elements = elements_as(source, dtype, overflow);
  } catch (const ArrayError& error) {
    fail_in_file(tensor.at("file"), error.what());
  }
  return elements;
}

}  // namespace conform
