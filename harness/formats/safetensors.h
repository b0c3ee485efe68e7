// safetensors files: the length of a JSON header in eight bytes, the header, and the tensors' bytes.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>

#include "harness/formats/array.h"

namespace conform {

// Reads only the header and the tensor named `key`, or with no key the only tensor. Throws ArrayError.
FileArray read_safetensors(std::istream& stream, int64_t bytes, const std::optional<std::string>& key);

// The content of a file of one tensor, named "tensor". The format has no 4-bit integers, so those are U8.
std::string encode_safetensors(const TensorView& tensor);

}  // namespace conform
