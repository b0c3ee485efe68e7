#include "harness/formats/npy.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "references/tensor/errors.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kHeaderAlignment = 64;
constexpr size_t kMostNpyAxes = 64;  // NumPy's own limit.
constexpr int64_t kMostHeaderBytes = int64_t{1} << 20;
constexpr int64_t kMostDataBytes = int64_t{64} << 30;

NpyType npy_type_of(DType dtype) { return {row_of(dtype).npy_kind, size_of(dtype)}; }

// A file may hold any of NumPy's integers, to be converted.
NpyType parse_type(std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  if (code.size() == 2) {
    const NpyType type{code[0], code[1] - '0'};
    const bool is_integer =
        (type.kind == 'i' || type.kind == 'u') && std::string_view("1248").find(code[1]) != std::string::npos;
    if (is_integer || dtype_of(type)) return type;
  }
  throw NpyError(fmt::format("its dtype '{}' is not a bool, an integer or a float of 16 to 64 bits",
                             descr.substr(0, 40)));
}

// Knows the file's length, so that nothing is allocated on a header's word alone.
class Reader {
 public:
  Reader(std::istream& stream, int64_t bytes) : stream_(stream), left_(bytes) {}

  [[nodiscard]] int64_t left() const { return left_; }

  template <class Buffer>
  Buffer take(int64_t bytes, std::string_view what, int64_t most = kMostHeaderBytes) {
    require<NpyError>(bytes <= left_, "it is truncated: {} takes {} bytes, and {} are left", what, bytes,
                      left_);
    require<NpyError>(bytes <= most, "{} takes {} bytes, past the limit of {}", what, bytes, most);
    Buffer buffer;
    buffer.resize(static_cast<size_t>(bytes));
    stream_.read(reinterpret_cast<char*>(buffer.data()), bytes);
    require<NpyError>(stream_.good(), "cannot read {}", what);
    left_ -= bytes;
    return buffer;
  }

 private:
  std::istream& stream_;
  int64_t left_;
};

NpyHeader read_header(Reader& reader) {
  require<NpyError>(reader.left() > 0, "it is empty");
  const auto magic =
      reader.take<std::string>(std::min(std::ssize(kMagic), reader.left()), "its magic string");
  require<NpyError>(!magic.starts_with("PK"), "it is a .npz archive; save each array with numpy.save");
  require<NpyError>(kMagic.starts_with(magic), "it is not a .npy file");
  const auto version = reader.take<std::vector<uint8_t>>(2, "its version");
  require<NpyError>(version[0] >= 1 && version[0] <= 3 && version[1] == 0,
                    "its format version is {}.{}, and conform reads 1.0, 2.0 and 3.0", version[0],
                    version[1]);
  const auto length_bytes = reader.take<std::string>(version[0] == 1 ? 2 : 4, "its header's length");
  uint32_t length = 0;
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  return parse_npy_header(reader.take<std::string>(length, "its header"));
}

int64_t data_bytes(const Shape& shape, NpyType type) {
  require<NpyError>(shape.size() <= kMostNpyAxes, "it has {} axes", shape.size());
  try {
    return checked_multiply(element_count(shape), type.size);
  } catch (const TooLarge&) {
    throw NpyError(fmt::format("its shape {} is too large", to_string(shape)));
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

std::string name_of(NpyType type) {
  if (const std::optional<DType> dtype = dtype_of(type)) return std::string(row_of(*dtype).spellings[1]);
  return fmt::format("{}int{}", type.kind == 'u' ? "u" : "", 8 * type.size);
}

std::optional<DType> dtype_of(NpyType type) {
  for (const DType dtype : kCaseDTypes) {
    if (npy_type_of(dtype) == type) return dtype;
  }
  return std::nullopt;
}

bool holds_bits_of(NpyType type, DType dtype) {
  return dtype_of(type) == dtype || (row_of(dtype).npy_kind == 'V' && type == NpyType{'u', size_of(dtype)});
}

NpyArray read_npy(const fs::path& path) {
  std::error_code error;
  const bool is_file = fs::is_regular_file(path, error);
  require<NpyError>(is_file || error, "it is not a file");
  const uintmax_t bytes = error ? 0 : fs::file_size(path, error);
  require<NpyError>(!error, "cannot read it: {}", error.message());
  std::ifstream stream(path, std::ios::binary);
  require<NpyError>(stream.is_open(), "cannot read it: {}", std::generic_category().message(errno));
  try {
    return read_npy(stream, static_cast<int64_t>(bytes));
  } catch (const std::bad_alloc&) {
    throw NpyError(fmt::format("there is not enough memory to read its {} bytes", bytes));
  }
}

NpyArray read_npy(std::istream& stream, int64_t bytes) {
  Reader reader(stream, bytes);
  const NpyHeader header = read_header(reader);
  const NpyType type = parse_type(header.descr);
  const std::string what = fmt::format("the data of {} {}", name_of(type), to_string(header.shape));
  auto elements = reader.take<std::vector<std::byte>>(data_bytes(header.shape, type), what, kMostDataBytes);
  require<NpyError>(reader.left() == 0, "it has {} more byte(s) after {}", reader.left(), what);
  if (header.descr.starts_with('>')) {
    for (auto element = elements.begin(); element != elements.end(); element += type.size)
      std::reverse(element, element + type.size);
  }
  if (header.fortran_order) elements = from_fortran_order(elements, header.shape, type.size);
  return {type, header.shape, std::make_shared<std::vector<std::byte>>(std::move(elements))};
}

std::string encode_npy(const TensorView& tensor) {
  const TensorDesc& desc = tensor.desc;
  const NpyType type = npy_type_of(desc.dtype);
  std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   type.size == 1 ? '|' : '<', type.kind, type.size,
                                   fmt::join(desc.shape, ", "), desc.rank() == 1 ? "," : "");
  const size_t preamble = kMagic.size() + 4;
  header.append(kHeaderAlignment - 1 - (preamble + header.size()) % kHeaderAlignment, ' ').append("\n");
  std::string file(kMagic);
  file += {'\1', '\0', static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  file += header;
  const size_t start = file.size();
  file.resize(start + static_cast<size_t>(desc.count() * type.size));
  if (desc.count() > 0)
    TensorReader(tensor).copy_bits(0, desc.count(), reinterpret_cast<std::byte*>(&file[start]));
  return file;
}

}  // namespace conform
