// The .npy and safetensors readers, with each conversion and a round trip through the writer.
#include "harness/formats/npy.h"
#include "references/tensor/errors.h"

#include <sstream>

#include "harness/formats/safetensors.h"
#include "tests/libfuzzer/target.h"

namespace conform {
namespace {

FileArray read_bytes(const std::string& bytes) {
  std::istringstream stream(bytes);
  return bytes.starts_with("\x93N") || bytes.size() < 9 || bytes[8] != '{'
             ? read_npy(stream, std::ssize(bytes))
             : read_safetensors(stream, std::ssize(bytes), std::nullopt);
}

}  // namespace

void try_input(const std::string& bytes) {
  FileArray array;
  try {
    array = read_bytes(bytes);
  } catch (const ArrayError&) {
    return;
  }
  require_property(std::ssize(*array.elements) == element_count(array.shape) * array.type.size,
                   "the elements fill the shape");
  for (const DType dtype : kCaseDTypes) {
    SharedBytes elements;
    TensorDesc desc;
    try {
      elements = elements_as(array, dtype, Overflow::refuse);
      desc = make_desc(dtype, shape_as(array, dtype));
      check_packable(desc);
    } catch (const ArrayError&) {
      continue;
    } catch (const InvalidProblem&) {
      continue;
    } catch (const TooLarge&) {
      continue;
    }
    for (const auto encode : {encode_npy, encode_safetensors}) {
      const FileArray again = read_bytes(encode({desc, elements->data(), elements}));
      require_property(
          shape_as(again, dtype) == desc.shape && *elements_as(again, dtype, Overflow::refuse) == *elements,
          "what is written reads back");
    }
  }
}

}  // namespace conform
