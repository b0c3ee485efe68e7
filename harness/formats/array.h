// A tensor as a file holds it, whatever the file's format.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "references/tensor/tensor.h"

namespace conform {

// What is wrong with a tensor's file, without its name.
struct ArrayError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using SharedBytes = std::shared_ptr<const std::vector<std::byte>>;

struct ArrayType {
  std::optional<DType> dtype;  // Nothing for the unsigned integers over 8 bits, which no case can have.
  int64_t size;                // Of an element in FileArray.

  bool operator==(const ArrayType&) const = default;
};

inline ArrayType array_type(DType dtype) { return {dtype, size_of(dtype)}; }

struct FileArray {
  ArrayType type;
  Shape shape;
  SharedBytes elements;  // As in a contiguous TensorView, whatever the file's order and packing.
};

// NumPy's name, as "float64".
std::string name_of(ArrayType type);

// Whether the elements are bits of the dtype: they have its type, or NumPy lacks it and they are unsigned and
// as wide. uint8 holds a 4-bit dtype packed.
bool holds_bits_of(ArrayType type, DType dtype);
// The array's shape in elements of the dtype, which doubles the last axis of packed bytes.
Shape shape_as(const FileArray& array, DType dtype);

// What to do with a finite value past a float type's range.
enum class Overflow : uint8_t { refuse, to_infinity };

// Keeps the bits if they are the dtype's already, and else rounds each value once. Throws ArrayError for a
// value that the dtype cannot hold.
SharedBytes elements_as(const FileArray& array, DType dtype, Overflow overflow);

// Appends the elements in logical order, packed if the dtype is. Precondition: check_packable.
void append_elements(const TensorView& tensor, std::string& file);

}  // namespace conform
