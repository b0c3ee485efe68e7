// 4-bit elements. A TensorView gives each a byte. In a backend's memory and in files two share a byte, the
// even element in its low half.
#pragma once

#include <cstddef>
#include <cstdint>

#include "references/tensor/tensor.h"

namespace conform {

constexpr int64_t elements_per_byte(DType dtype) { return is_packed(dtype) ? 2 : 1; }

// A packed tensor's bytes as a tensor of u8, and any other tensor as it is. Precondition: check_packable.
inline TensorDesc stored_desc(TensorDesc desc) {
  if (!is_packed(desc.dtype)) return desc;
  desc.dtype = DType::u8;
  desc.shape.back() /= 2;
  desc.ld /= 2;
  for (size_t axis = 0; axis + 1 < desc.rank(); ++axis) desc.strides[axis] /= 2;
  return desc;
}

// A tensor starts at a whole byte, so an odd offset that a generator chose moves on by one.
inline int64_t stored_offset(DType dtype, int64_t offset) {
  return round_up(offset, elements_per_byte(dtype));
}

// `bytes` counts the packed side. Packing may be in place.
void pack_pairs(const std::byte* elements, int64_t bytes, std::byte* packed);
void unpack_pairs(const std::byte* packed, int64_t bytes, std::byte* elements);

// The tensor that a backend's memory holds from `first` on: a contiguous copy if it is packed, else a view.
TensorView view_of_stored(const TensorDesc& desc, const std::byte* first);

}  // namespace conform
