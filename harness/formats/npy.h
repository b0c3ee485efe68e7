// NumPy's .npy files. NumPy has no bfloat16, so that is a two-byte void, '<V2', as ml_dtypes saves it. The
// narrower dtypes that it lacks are written as uint8.
#pragma once

#include <iosfwd>
#include <string>

#include "harness/formats/array.h"

namespace conform {

// Throws ArrayError.
FileArray read_npy(std::istream& stream, int64_t bytes);

// The content of a file with the tensor's elements in logical order.
std::string encode_npy(const TensorView& tensor);

}  // namespace conform
