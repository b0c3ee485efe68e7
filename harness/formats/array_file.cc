#include "harness/formats/array_file.h"

#include <cerrno>
#include <fstream>

#include "harness/formats/npy.h"
#include "harness/formats/safetensors.h"
#include "harness/system/files.h"
#include "references/tensor/errors.h"

namespace conform {

FileArray read_array(const std::filesystem::path& path, const std::optional<std::string>& key) {
  const bool is_safetensors = path.extension() == kSafetensorsExtension;
  require<ArrayError>(is_safetensors || !key,
                      "`key` names a tensor of a .safetensors file, and this is none");
  std::error_code error;
  const bool is_file = std::filesystem::is_regular_file(path, error);
  require<ArrayError>(is_file || error, "it is not a file");
  const auto bytes = static_cast<int64_t>(error ? 0 : std::filesystem::file_size(path, error));
  require<ArrayError>(!error, "cannot read it: {}", error.message());
  note_input(path);
  std::ifstream stream(path, std::ios::binary);
  require<ArrayError>(stream.is_open(), "cannot read it: {}", std::generic_category().message(errno));
  try {
    return is_safetensors ? read_safetensors(stream, bytes, key) : read_npy(stream, bytes);
  } catch (const std::bad_alloc&) {
    throw ArrayError(is_safetensors ? "there is not enough memory to read the tensor"
                                    : fmt::format("there is not enough memory to read its {} bytes", bytes));
  }
}

void write_array(const std::filesystem::path& path, const TensorView& tensor) {
  write_file(path,
             path.extension() == kSafetensorsExtension ? encode_safetensors(tensor) : encode_npy(tensor));
}

}  // namespace conform
