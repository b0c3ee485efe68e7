#include "harness/formats/npy_convert.h"

#include <cstring>

#include <fmt/core.h>

namespace conform {
namespace {

// `dtype` is the type's own, if it has one.
Number load_npy_element(NpyType type, std::optional<DType> dtype, const std::byte* element) {
  if (type.kind == 'b') return *element == std::byte{0} ? 0 : 1;
  if (dtype) return load_number(*dtype, element);
  uint64_t bits = 0;
  std::memcpy(&bits, element, static_cast<size_t>(type.size));
  if (type.kind == 'u') return static_cast<Number>(bits);
  const int64_t spare = 64 - 8 * type.size;
  return static_cast<Number>(static_cast<int64_t>(bits << spare) >> spare);
}

}  // namespace

SharedBytes elements_as(const NpyArray& array, DType dtype, Overflow overflow) {
  // NumPy takes any byte but 0 for true, and a backend may count on 1.
  if (holds_bits_of(array.type, dtype) && dtype != DType::boolean) return array.elements;
  const int64_t count = element_count(array.shape);
  const auto converted = std::make_shared<std::vector<std::byte>>(count * size_of(dtype));
  const std::optional<DType> stored = dtype_of(array.type);
  const bool takes_all = is_float(dtype) && overflow == Overflow::to_infinity;
  for (int64_t i = 0; i < count; ++i) {
    const Number value = load_npy_element(array.type, stored, array.elements->data() + i * array.type.size);
    if (!takes_all && !can_hold(dtype, value)) {
      throw NpyError(fmt::format("element {} is {}, which does not fit {}",
                                 to_string(coordinates_of(i, array.shape)),
                                 to_string(value, stored.value_or(dtype)), name_of(dtype)));
    }
    store_number(dtype, value, converted->data() + i * size_of(dtype));
  }
  return converted;
}

}  // namespace conform
