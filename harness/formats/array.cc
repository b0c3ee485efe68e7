#include "harness/formats/array.h"

#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "harness/formats/packing.h"
#include "references/tensor/errors.h"

namespace conform {
namespace {

Number load_array_element(ArrayType type, const std::byte* element) {
  if (type.dtype == DType::boolean) return *element == std::byte{0} ? 0 : 1;
  if (type.dtype) return load_number(*type.dtype, element);
  uint64_t bits = 0;
  std::memcpy(&bits, element, static_cast<size_t>(type.size));
  return static_cast<Number>(bits);
}

bool holds_pairs_of(ArrayType type, DType dtype) { return type.dtype == DType::u8 && is_packed(dtype); }

}  // namespace

std::string name_of(ArrayType type) {
  return type.dtype ? std::string(row_of(*type.dtype).spellings[1]) : fmt::format("uint{}", 8 * type.size);
}

bool holds_bits_of(ArrayType type, DType dtype) {
  const bool is_unsigned = !type.dtype || type.dtype == DType::u8;
  const bool numpy_lacks_it = row_of(dtype).npy_kind == 'V' || row_of(dtype).npy_kind == 0;
  return type.dtype == dtype || (numpy_lacks_it && is_unsigned && type.size == size_of(dtype));
}

Shape shape_as(const FileArray& array, DType dtype) {
  if (!holds_pairs_of(array.type, dtype)) return array.shape;
  Shape shape = array.shape.empty() ? Shape{1} : array.shape;
  require<ArrayError>(shape.back() <= INT64_MAX / 2, "its shape {} is too large", to_string(shape));
  shape.back() *= 2;
  return shape;
}

SharedBytes elements_as(const FileArray& array, DType dtype, Overflow overflow) {
  const int64_t count = element_count(array.shape);
  if (holds_pairs_of(array.type, dtype)) {
    const auto unpacked = std::make_shared<std::vector<std::byte>>(2 * count);
    unpack_pairs(array.elements->data(), count, unpacked->data());
    return unpacked;
  }
  // NumPy takes any byte but 0 for true, and a backend may count on 1.
  if (holds_bits_of(array.type, dtype) && dtype != DType::boolean) return array.elements;
  const auto converted = std::make_shared<std::vector<std::byte>>(count * size_of(dtype));
  const bool takes_all = is_float(dtype) && overflow == Overflow::to_infinity;
  for (int64_t i = 0; i < count; ++i) {
    const Number value = load_array_element(array.type, array.elements->data() + i * array.type.size);
    if (!(takes_all && !std::isnan(value)) && !can_hold(dtype, value)) {
      throw ArrayError(fmt::format("element {} is {}, which does not fit {}",
                                   to_string(coordinates_of(i, array.shape)),
                                   to_string(value, array.type.dtype.value_or(dtype)), name_of(dtype)));
    }
    store_number(dtype, value, converted->data() + i * size_of(dtype));
  }
  return converted;
}

void append_elements(const TensorView& tensor, std::string& file) {
  const int64_t count = tensor.desc.count();
  if (count == 0) return;
  const size_t start = file.size();
  file.resize(start + static_cast<size_t>(count * size_of(tensor.desc.dtype)));
  auto* elements = reinterpret_cast<std::byte*>(&file[start]);
  TensorReader(tensor).copy_bits(0, count, elements);
  if (!is_packed(tensor.desc.dtype)) return;
  pack_pairs(elements, count / 2, elements);
  file.resize(start + static_cast<size_t>(count / 2));
}

}  // namespace conform
