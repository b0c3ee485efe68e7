#include "harness/formats/safetensors.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "harness/formats/bounded_reader.h"
#include "harness/formats/packing.h"
#include "references/tensor/suggest.h"

namespace conform {
namespace {

using Json = nlohmann::json;

constexpr int64_t kMostJsonBytes = 100'000'000;  // The format's own limit.
constexpr size_t kLengthBytes = 8;

struct NamedType {
  std::string_view name;
  ArrayType type;
};

constexpr auto kNamedTypes = std::to_array<NamedType>({
    {"F64", {DType::f64, 8}},        {"F32", {DType::f32, 4}},
    {"F16", {DType::f16, 2}},        {"BF16", {DType::bf16, 2}},
    {"F8_E4M3", {DType::f8e4m3, 1}}, {"F8_E4M3FNUZ", {DType::f8e4m3fnuz, 1}},
    {"F8_E5M2", {DType::f8e5m2, 1}}, {"F8_E5M2FNUZ", {DType::f8e5m2fnuz, 1}},
    {"F8_E8M0", {DType::f8e8m0, 1}}, {"F4", {DType::f4e2m1, 1}},
    {"I64", {DType::s64, 8}},        {"I32", {DType::s32, 4}},
    {"I16", {DType::s16, 2}},        {"I8", {DType::s8, 1}},
    {"U64", {std::nullopt, 8}},      {"U32", {std::nullopt, 4}},
    {"U16", {std::nullopt, 2}},      {"U8", {DType::u8, 1}},
    {"BOOL", {DType::boolean, 1}},
});

// It refers to the header.
struct ListedTensor {
  std::string_view name;
  std::string_view dtype;
  Shape shape;
  int64_t begin;  // These two count from the header's end.
  int64_t end;

  [[nodiscard]] std::string title() const { return fmt::format("the tensor '{:.200}'", name); }
};

Json read_json_header(BoundedReader& reader) {
  require<ArrayError>(reader.left() > 0, "it is empty");
  const auto start = reader.take<std::string>(kLengthBytes, "its header's length");
  require<ArrayError>(start != "version ", "it is a Git LFS pointer; fetch the file with `git lfs pull`");
  uint64_t length = 0;
  std::memcpy(&length, start.data(), kLengthBytes);
  require<ArrayError>(length <= kMostJsonBytes,
                      "it is not a safetensors file: its header would take {} bytes, past the limit of {}",
                      length, kMostJsonBytes);
  const auto text = reader.take<std::string>(static_cast<int64_t>(length), "its header", kMostJsonBytes);
  require<ArrayError>(text.starts_with('{'), "it is not a safetensors file: its header is no JSON object");
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    throw ArrayError(fmt::format("its header is not valid JSON, at byte {}", kLengthBytes + error.byte - 1));
  } catch (const Json::out_of_range&) {
    throw ArrayError("its header has a number that is too large");
  }
}

Shape read_counts(const Json& entry, const char* field, const ListedTensor& tensor) {
  const auto is_count = [](const Json& item) {
    return item.is_number_unsigned() && item.get<uint64_t>() <= INT64_MAX;
  };
  const auto list = entry.find(field);
  if (list == entry.end() || !list->is_array() || !std::all_of(list->begin(), list->end(), is_count))
    throw ArrayError(fmt::format("{} needs `{}`, a list of whole numbers from 0", tensor.title(), field));
  return list->get<Shape>();
}

ListedTensor read_listing(std::string_view name, const Json& entry) {
  ListedTensor tensor{.name = name};
  const auto dtype = entry.find("dtype");
  if (dtype == entry.end() || !dtype->is_string())
    throw ArrayError(fmt::format("{} needs `dtype`, a string", tensor.title()));
  tensor.dtype = dtype->get_ref<const std::string&>();
  tensor.shape = read_counts(entry, "shape", tensor);
  const Shape offsets = read_counts(entry, "data_offsets", tensor);
  if (offsets.size() != 2 || offsets[0] > offsets[1])
    throw ArrayError(fmt::format("the `data_offsets` of {} are not [begin, end]", tensor.title()));
  tensor.begin = offsets[0];
  tensor.end = offsets[1];
  return tensor;
}

// The format allows no gap and no overlap, so a damaged file shows whichever tensor is wanted.
std::vector<ListedTensor> list_tensors(const Json& header, int64_t data_bytes) {
  std::vector<ListedTensor> tensors;
  for (const auto& [name, entry] : header.get_ref<const Json::object_t&>()) {
    if (name != "__metadata__") tensors.push_back(read_listing(name, entry));
  }
  std::ranges::sort(tensors, {}, [](const ListedTensor& each) { return std::pair(each.begin, each.end); });
  int64_t end = 0;
  for (const ListedTensor& tensor : tensors) {
    if (tensor.begin != end) {
      throw ArrayError(fmt::format("{} starts at byte {} of the data, but the tensors before it end at {}",
                                   tensor.title(), tensor.begin, end));
    }
    end = tensor.end;
  }
  require<ArrayError>(end <= data_bytes, "it is truncated: its tensors take {} bytes, and {} are left", end,
                      data_bytes);
  require<ArrayError>(end == data_bytes, "it has {} more byte(s) after its tensors", data_bytes - end);
  return tensors;
}

const ListedTensor& choose_tensor(const std::vector<ListedTensor>& tensors,
                                  const std::optional<std::string>& key) {
  require<ArrayError>(!tensors.empty(), "it holds no tensor");
  if (!key) {
    require<ArrayError>(tensors.size() == 1, "it holds {} tensors, such as '{:.200}', and no `key` names one",
                        tensors.size(), tensors[0].name);
    return tensors[0];
  }
  const auto found = std::ranges::find(tensors, std::string_view(*key), &ListedTensor::name);
  if (found != tensors.end()) return *found;
  std::vector<std::string_view> names(tensors.size());
  std::ranges::transform(tensors, names.begin(), &ListedTensor::name);
  throw ArrayError(unknown_name("tensor", *key, names));
}

// In half bytes, of which F4 takes one.
int64_t nibbles_of(const ListedTensor& tensor, ArrayType type) {
  require<ArrayError>(tensor.shape.size() <= kMostArrayAxes, "{} has {} axes", tensor.title(),
                      tensor.shape.size());
  try {
    return checked_multiply(element_count(tensor.shape), type.dtype == DType::f4e2m1 ? 1 : 2 * type.size);
  } catch (const TooLarge&) {
    throw ArrayError(fmt::format("the shape {} of {} is too large", to_string(tensor.shape), tensor.title()));
  }
}

}  // namespace

FileArray read_safetensors(std::istream& stream, int64_t bytes, const std::optional<std::string>& key) {
  BoundedReader reader(stream, bytes);
  const Json header = read_json_header(reader);
  const ListedTensor tensor = choose_tensor(list_tensors(header, reader.left()), key);
  const auto named = std::ranges::find(kNamedTypes, tensor.dtype, &NamedType::name);
  require<ArrayError>(named != kNamedTypes.end(), "{} has the dtype '{:.40}', which conform does not read",
                      tensor.title(), tensor.dtype);
  const int64_t nibbles = nibbles_of(tensor, named->type);
  const int64_t length = tensor.end - tensor.begin;
  require<ArrayError>(nibbles % 2 == 0 && nibbles / 2 == length,
                      "{} is {} {}, which takes {}{} bytes, but its `data_offsets` span {}", tensor.title(),
                      tensor.dtype, to_string(tensor.shape), nibbles / 2, nibbles % 2 == 0 ? "" : ".5",
                      length);
  reader.skip(tensor.begin);
  auto elements = reader.take<std::vector<std::byte>>(length, tensor.title(), kMostArrayBytes);
  if (named->type.dtype == DType::f4e2m1) {
    std::vector<std::byte> unpacked(2 * elements.size());
    unpack_pairs(elements.data(), length, unpacked.data());
    elements = std::move(unpacked);
  }
  return {named->type, tensor.shape, std::make_shared<std::vector<std::byte>>(std::move(elements))};
}

std::string encode_safetensors(const TensorView& tensor) {
  const TensorDesc dense = make_desc(tensor.desc.dtype, tensor.desc.shape);
  const TensorDesc stored = stored_desc(dense);
  const TensorDesc& listed = is_float(dense.dtype) ? dense : stored;
  std::string header =
      fmt::format(R"({{"tensor":{{"dtype":"{}","shape":[{}],"data_offsets":[0,{}]}}}})",
                  std::ranges::find(kNamedTypes, array_type(listed.dtype), &NamedType::type)->name,
                  fmt::join(listed.shape, ","), stored.count() * size_of(stored.dtype));
  // Readers that map the file want its data aligned.
  const auto length = static_cast<uint64_t>(round_up(std::ssize(header), 8));
  header.resize(length, ' ');
  std::string file(kLengthBytes, '\0');
  std::memcpy(file.data(), &length, kLengthBytes);
  file += header;
  append_elements(tensor, file);
  return file;
}

}  // namespace conform
