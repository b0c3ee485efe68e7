// The .npy reader, with each conversion and a round trip through the writer.
#include <sstream>

#include "harness/formats/npy_convert.h"
#include "tests/libfuzzer/target.h"

namespace conform {
namespace {

NpyArray read_bytes(const std::string& bytes) {
  std::istringstream stream(bytes);
  return read_npy(stream, std::ssize(bytes));
}

}  // namespace

void try_input(const std::string& bytes) {
  NpyArray array;
  try {
    array = read_bytes(bytes);
  } catch (const NpyError&) {
    return;
  }
  require_property(std::ssize(*array.elements) == element_count(array.shape) * array.type.size,
                   "the elements fill the shape");
  for (const DType dtype : kCaseDTypes) {
    SharedBytes elements;
    try {
      elements = elements_as(array, dtype, Overflow::refuse);
    } catch (const NpyError&) {
      continue;
    }
    const NpyArray again =
        read_bytes(encode_npy({make_desc(dtype, array.shape), elements->data(), elements}));
    require_property(again.shape == array.shape && *again.elements == *elements,
                     "what is written reads back");
  }
}

}  // namespace conform
