// A file's elements in the dtype that a case names.
#pragma once

#include "harness/formats/npy.h"

namespace conform {

// What to do with a finite value past a float type's range.
enum class Overflow : uint8_t { refuse, to_infinity };

// Keeps the bits if they are the dtype's already, and else rounds each value once. Throws NpyError for a
// value that the dtype cannot hold.
SharedBytes elements_as(const NpyArray& array, DType dtype, Overflow overflow);

}  // namespace conform
