#include "harness/formats/npy.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/formats/bounded_reader.h"
#include "harness/formats/npy_header.h"
#include "harness/formats/packing.h"
#include "references/tensor/errors.h"

namespace conform {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kHeaderAlignment = 64;

// A file may hold any of NumPy's integers, to be converted.
ArrayType parse_type(std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  for (const DTypeRow& row : kDTypeTable) {
    if (row.npy_kind != 0 && code == fmt::format("{}{}", row.npy_kind, size_of(row.dtype)))
      return array_type(row.dtype);
  }
  if (code == "u2" || code == "u4" || code == "u8") return {std::nullopt, code[1] - '0'};
  // ml_dtypes saves all its narrow types as one of these.
  const bool is_narrow = code == "V1" || code == "f1";
  throw ArrayError(fmt::format(
      "its dtype '{}' is not a bool, an integer or a float of 16 to 64 bits{}", descr.substr(0, 40),
      is_narrow ? "; save a narrower one as safetensors, or its bits as uint8, with 4-bit ones packed" : ""));
}

NpyHeader read_header(BoundedReader& reader) {
  require<ArrayError>(reader.left() > 0, "it is empty");
  const auto magic =
      reader.take<std::string>(std::min(std::ssize(kMagic), reader.left()), "its magic string");
  require<ArrayError>(!magic.starts_with("PK"), "it is a .npz archive; save each array with numpy.save");
  require<ArrayError>(kMagic.starts_with(magic), "it is not a .npy file");
  const auto version = reader.take<std::vector<uint8_t>>(2, "its version");
  require<ArrayError>(version[0] >= 1 && version[0] <= 3 && version[1] == 0,
                      "its format version is {}.{}, and conform reads 1.0, 2.0 and 3.0", version[0],
                      version[1]);
  const auto length_bytes = reader.take<std::string>(version[0] == 1 ? 2 : 4, "its header's length");
  uint32_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  return parse_npy_header(reader.take<std::string>(length, "its header"));
}

int64_t data_bytes(const Shape& shape, ArrayType type) {
  require<ArrayError>(shape.size() <= kMostArrayAxes, "it has {} axes", shape.size());
  try {
    return checked_multiply(element_count(shape), type.size);
  } catch (const TooLarge&) {
    throw ArrayError(fmt::format("its shape {} is too large", to_string(shape)));
  }
}

std::vector<std::byte> from_fortran_order(const std::vector<std::byte>& stored, const Shape& shape,
                                          int64_t size) {
  const Shape strides = contiguous_strides(shape);
  std::vector<std::byte> ordered(stored.size());
  Shape at(shape.size());
  int64_t position = 0;
  for (int64_t from = 0; from < std::ssize(stored); from += size) {
    std::memcpy(ordered.data() + position * size, stored.data() + from, static_cast<size_t>(size));
    for (size_t axis = 0; axis < at.size(); ++axis) {
      position += strides[axis];
      if (++at[axis] < shape[axis]) break;
      position -= std::exchange(at[axis], 0) * strides[axis];
    }
  }
  return ordered;
}

}  // namespace

FileArray read_npy(std::istream& stream, int64_t bytes) {
  BoundedReader reader(stream, bytes);
  const NpyHeader header = read_header(reader);
  const ArrayType type = parse_type(header.descr);
  const std::string what = fmt::format("the data of {} {}", name_of(type), to_string(header.shape));
  auto elements = reader.take<std::vector<std::byte>>(data_bytes(header.shape, type), what, kMostArrayBytes);
  require<ArrayError>(reader.left() == 0, "it has {} more byte(s) after {}", reader.left(), what);
  if (header.descr.starts_with('>')) {
    for (auto element = elements.begin(); element != elements.end(); element += type.size)
      std::reverse(element, element + type.size);
  }
  if (header.fortran_order) elements = from_fortran_order(elements, header.shape, type.size);
  return {type, header.shape, std::make_shared<std::vector<std::byte>>(std::move(elements))};
}

std::string encode_npy(const TensorView& tensor) {
  TensorDesc desc = stored_desc(make_desc(tensor.desc.dtype, tensor.desc.shape));
  if (row_of(desc.dtype).npy_kind == 0) desc.dtype = DType::u8;
  const int64_t size = size_of(desc.dtype);
  std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   size == 1 ? '|' : '<', row_of(desc.dtype).npy_kind, size,
                                   fmt::join(desc.shape, ", "), desc.rank() == 1 ? "," : "");
  const size_t preamble = kMagic.size() + 4;
  header.append(kHeaderAlignment - 1 - (preamble + header.size()) % kHeaderAlignment, ' ').append("\n");
  std::string file(kMagic);
  file += {'\1', '\0', static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  file += header;
  append_elements(tensor, file);
  return file;
}

}  // namespace conform
