// NumPy's .npy files. NumPy has no bfloat16, so that is a two-byte void, '<V2', as ml_dtypes saves it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/formats/npy_header.h"
#include "references/tensor/tensor.h"

namespace conform {

using SharedBytes = std::shared_ptr<const std::vector<std::byte>>;

struct NpyType {
  char kind;  // As in NumPy: 'f', 'i', 'u', 'b' or 'V'.
  int64_t size;

  bool operator==(const NpyType&) const = default;
};

struct NpyArray {
  NpyType type;
  Shape shape;
  SharedBytes elements;  // Row-major and little-endian, whatever the file's order.
};

// NumPy's name, as "float64".
std::string name_of(NpyType type);
// Nothing if no case can have this type.
std::optional<DType> dtype_of(NpyType type);
// Whether the elements are bits of the dtype: they have its type, or are unsigned and as wide as a dtype
// that NumPy lacks.
bool holds_bits_of(NpyType type, DType dtype);

// These throw NpyError.
NpyArray read_npy(const std::filesystem::path& path);
NpyArray read_npy(std::istream& stream, int64_t bytes);

// The content of a file with the tensor's elements in logical order.
std::string encode_npy(const TensorView& tensor);

}  // namespace conform
