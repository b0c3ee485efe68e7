#include "harness/formats/packing.h"

namespace conform {

void pack_pairs(const std::byte* elements, int64_t bytes, std::byte* packed) {
  for (int64_t i = 0; i < bytes; ++i) packed[i] = elements[2 * i] | elements[2 * i + 1] << 4;
}

void unpack_pairs(const std::byte* packed, int64_t bytes, std::byte* elements) {
  for (int64_t i = 0; i < bytes; ++i) {
    elements[2 * i] = packed[i] & std::byte{0xf};
    elements[2 * i + 1] = packed[i] >> 4;
  }
}

TensorView view_of_stored(const TensorDesc& desc, const std::byte* first) {
  if (!is_packed(desc.dtype)) return {desc, first};
  const TensorView bytes = contiguous({stored_desc(desc), first});
  const NewTensor unpacked(make_desc(desc.dtype, desc.shape));
  unpack_pairs(bytes.data, bytes.desc.count(), unpacked.data);
  return unpacked.view;
}

}  // namespace conform
