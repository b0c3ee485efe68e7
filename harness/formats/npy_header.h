// The dictionary at the start of a .npy file.
#pragma once

#include <string>
#include <string_view>

#include "harness/formats/array.h"

namespace conform {

struct NpyHeader {
  std::string descr;  // As "<f4".
  bool fortran_order = false;
  Shape shape;
};

// Throws ArrayError.
NpyHeader parse_npy_header(std::string_view text);

}  // namespace conform
