// The dictionary at the start of a .npy file.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "references/tensor/shape.h"

namespace conform {

// What is wrong with a .npy file, without its name.
struct NpyError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct NpyHeader {
  std::string descr;  // As "<f4".
  bool fortran_order = false;
  Shape shape;
};

// Throws NpyError.
NpyHeader parse_npy_header(std::string_view text);

}  // namespace conform
