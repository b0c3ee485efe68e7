#include "harness/suite/read_tensor.h"

#include <cmath>
#include <unordered_map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/formats/yaml_scalars.h"
#include "harness/suite/limits.h"
#include "harness/suite/read_call.h"
#include "harness/suite/views.h"
#include "harness/system/errors.h"
#include "references/tensor/errors.h"

namespace conform {
namespace {

void flatten_axis(const Field& field, const Shape& shape, size_t axis, std::vector<Field>& out) {
  if (axis == shape.size()) {
    out.push_back(field);
    return;
  }
  const std::vector<Field> items = field.items();
  if (std::ssize(items) != shape[axis]) {
    field.fail(fmt::format("this list has {} entries, but axis {} of the shape {} has {}", items.size(), axis,
                           to_string(shape), shape[axis]));
  }
  for (const Field& item : items) flatten_axis(item, shape, axis + 1, out);
}

Shape read_strides(const Field& field, const Shape& shape) {
  Shape strides;
  for (const Field& stride : field.items()) strides.push_back(stride.non_negative());
  if (strides.size() != shape.size()) {
    field.fail(fmt::format("there are {} strides, but the shape {} has {} axes", strides.size(),
                           to_string(shape), shape.size()));
  }
  return strides;
}

// Throws InvalidProblem or TooLarge.
TensorDesc read_placement(const Field& field, DType dtype, const Shape& shape) {
  require_at_most_one(field, {"strides", "view", "layout"});
  require_at_most_one(field, {"strides", "view", "ld"});
  if (const auto strides = field.find("strides"))
    return make_strided_desc(dtype, shape, read_strides(*strides, shape));
  if (const auto view = field.find("view"))
    return make_strided_desc(dtype, shape,
                             strides_of_view(view_names()[view->one_of("view", view_names())], shape));
  Layout layout = Layout::row;
  if (const auto name = field.find("layout")) {
    layout = parse_layout(layout_names()[name->one_of("layout", layout_names())]).value_or(layout);
  }
  const auto ld = field.find("ld");
  return make_desc(dtype, shape, layout, ld ? std::optional(ld->non_negative()) : std::nullopt);
}

// Overlapping strides give several elements one address, which can hold only one value.
void require_consistent(const TensorSpec& spec, const Field& values) {
  if (!may_overlap(spec.desc)) return;
  std::unordered_map<int64_t, uint64_t> stored;
  for (int64_t i = 0; i < spec.desc.count(); ++i) {
    const Shape at = coordinates_of(i, spec.desc.shape);
    const uint64_t bits = load_bits(spec.desc.dtype, spec.literal->data() + i * size_of(spec.desc.dtype));
    if (stored.emplace(offset_of(spec.desc, at), bits).first->second != bits) {
      values.fail(
          fmt::format("with these strides element {} shares its address with an earlier one of another value",
                      to_string(at)));
    }
  }
}

void read_literal(const Field& values, TensorSpec& spec) {
  const DType dtype = spec.desc.dtype;
  const std::vector<Field> elements = flatten_values(values, spec.desc.shape);
  const auto size = static_cast<size_t>(size_of(dtype));
  std::vector<std::byte> bytes(elements.size() * size);
  for (size_t i = 0; i < elements.size(); ++i)
    store_number(dtype, read_element(elements[i], dtype), &bytes[i * size]);
  spec.literal = std::make_shared<std::vector<std::byte>>(std::move(bytes));
}

Fill read_fill(const Field& field, const TensorDesc& desc) {
  const FillForm& form = read_fill_form(field);
  FillSpec spec = form.name;
  const std::optional<Field> argument = field.is_map() ? field.find(form.name) : std::nullopt;
  if (argument) {
    const std::vector<Field> items = form.count == 1 ? std::vector{*argument} : argument->one_or_more();
    if (items.empty() || form.count == 0)
      argument->fail(fmt::format("the fill '{}' takes {}", form.name, form.usage));
    for (const Field& item : items) {
      spec.arguments.push_back(form.takes == FillForm::Takes::elements ? read_element(item, desc.dtype)
                               : form.takes == FillForm::Takes::reals  ? item.real()
                                                                       : static_cast<Number>(item.integer()));
    }
  }
  try {
    return make_fill(spec, desc);
  } catch (const InputError& error) {
    argument.value_or(field).fail(error.what());
  }
}

// `all`, an index, or [begin, end). Negative ones count from the end.
std::pair<int64_t, int64_t> read_range(const Field& field, int64_t extent) {
  const auto position = [&](const Field& index) {
    return index.integer() < 0 ? index.integer() + extent : index.integer();
  };
  if (field.is_list()) {
    const std::vector<Field> ends = field.items();
    if (ends.size() != 2) field.fail("a range is [begin, end], where end is excluded");
    return {position(ends[0]), position(ends[1])};
  }
  if (field.text() == "all") return {0, extent};
  const int64_t index = position(field);
  if (index < 0 || index >= extent)
    field.fail(fmt::format("index {} is outside an axis of size {}", field.text(), extent));
  return {index, index + 1};
}

Overwrite read_overwrite(const Field& field, const TensorDesc& desc) {
  field.allow_keys({"at", "fill"});
  Overwrite overwrite{Shape(desc.rank(), 0), desc.shape, read_fill(field.at("fill"), desc)};
  const std::vector<Field> ranges = field.at("at").items();
  if (ranges.size() > desc.rank())
    field.at("at").fail(fmt::format("the tensor has only {} axes", desc.rank()));
  for (size_t axis = 0; axis < ranges.size(); ++axis) {
    std::tie(overwrite.begin[axis], overwrite.end[axis]) = read_range(ranges[axis], desc.shape[axis]);
  }
  return overwrite;
}

DType choose_dtype(const std::string& name, const Field& field, std::optional<DType> case_dtype,
                   TensorFiles& files) {
  if (const auto own = field.find("dtype")) return own->dtype();
  std::string remark;
  if (field.find("file")) {
    const ArrayType stored = files.array(field).type;
    // In the case's float type, a mask that selects would quietly become one that is added.
    if (!case_dtype || stored.dtype == DType::boolean) case_dtype = stored.dtype;
    remark = fmt::format(" for the file's {} to be converted to", name_of(stored));
  }
  if (!case_dtype)
    field.fail(fmt::format("the input '{}' has no dtype; give one here or on the case{}", name, remark));
  return *case_dtype;
}

}  // namespace

Number read_element(const Field& field, DType dtype) {
  if (dtype == DType::boolean && parse_boolean(field.node().text)) return field.boolean() ? 1 : 0;
  const double value = field.real();
  if (is_float(dtype)) {
    if (!can_hold(dtype, value)) {
      if (!std::isfinite(value) || (value <= 0 && lowest_of(dtype) > 0))
        field.fail(fmt::format("{} has no value {}", name_of(dtype), field.text()));
      field.fail(fmt::format("{} overflows {}, whose largest value is {}", field.text(), name_of(dtype),
                             highest_of(dtype)));
    }
    return value;
  }
  // Beyond 2^53 a double may have been rounded, so only digits will do.
  const std::optional<int64_t> whole = parse_integer(field.text());
  if (!whole || !can_hold(dtype, static_cast<Number>(*whole))) {
    const bool is_inexact = !whole && can_hold(dtype, value) && value != lowest_of(dtype);
    field.fail(fmt::format("{} does not fit {}, which holds whole numbers from {} to {}{}", field.text(),
                           name_of(dtype), row_of(dtype).lowest, row_of(dtype).highest,
                           is_inexact ? "; write one beyond 2^53 with all its digits" : ""));
  }
  // A stored suite's hash has the sign of a zero.
  return *whole == 0 ? value : static_cast<Number>(*whole);
}

std::vector<Field> flatten_values(const Field& values, const Shape& shape) {
  std::vector<Field> items = values.one_or_more();
  if (!items.empty() && items[0].is_list()) {
    items.clear();
    flatten_axis(values, shape, 0, items);
  } else if (std::ssize(items) != element_count(shape)) {
    values.fail(fmt::format("there are {} values, but the shape {} has {} elements", items.size(),
                            to_string(shape), element_count(shape)));
  }
  return items;
}

Shape read_shape(const Field& field) {
  Shape shape;
  for (const Field& extent : field.items()) shape.push_back(extent.non_negative());
  if (shape.size() > kMostAxes)
    field.fail(fmt::format("rank {} is past the limit of {}", shape.size(), kMostAxes));
  try {
    element_count(shape);
  } catch (const TooLarge&) {
    field.fail(
        fmt::format("the shape {} is too large: its number of elements overflows 64 bits", to_string(shape)));
  }
  return shape;
}

const FillForm& read_fill_form(const Field& fill) {
  if (fill.is_map() && fill.node().keys.size() != 1)
    fill.fail("a fill is a name, or one name with its argument");
  const Field name = fill.is_map() ? fill.entries()[0].first : fill;
  return fill_forms()[name.one_of("fill", names_of(fill_forms()))];
}

void require_at_most_one(const Field& map, const std::vector<std::string_view>& keys) {
  std::string_view first;
  for (const std::string_view key : keys) {
    const auto value = map.find(key);
    if (!value) continue;
    if (!first.empty()) value->fail(fmt::format("'{}' and '{}' cannot go together", first, key));
    first = key;
  }
}

void require_file_for_key(const Field& tensor) {
  const std::optional<Field> key = tensor.find("key");
  if (key && !tensor.find("file")) key->fail("`key` names a tensor in a `file`, and there is none here");
}

TensorSpec read_tensor(const std::string& name, const Field& field, std::optional<DType> case_dtype,
                       TensorFiles& files) {
  field.allow_keys({"shape", "dtype", "fill", "overwrite", "values", "file", "key", "offset", "strides",
                    "view", "layout", "ld", "storage"});
  require_at_most_one(field, {"fill", "values", "file"});
  require_at_most_one(field, {"overwrite", "values", "file"});
  require_file_for_key(field);
  const DType dtype = choose_dtype(name, field, case_dtype, files);
  const std::optional<Field> file = field.find("file");

  TensorSpec spec{.name = name};
  if (const auto storage = field.find("storage")) {
    spec.storage = storage->text();
    if (spec.storage.empty()) storage->fail("the name of the storage is empty");
  }
  if (const auto offset = field.find("offset")) {
    spec.offset = offset->non_negative();
    if (is_packed(dtype) && spec.offset % 2 != 0)
      offset->fail(fmt::format("{} has two elements to a byte, so its offset must be even", name_of(dtype)));
  }
  try {
    spec.desc =
        read_placement(field, dtype, file ? files.shape(field, dtype) : read_shape(field.at("shape")));
    storage_count(spec.desc);
    check_packable(spec.desc);
  } catch (const InvalidProblem& error) {
    field.fail(error.what());
  } catch (const TooLarge& error) {
    field.fail(error.what());
  }
  if (file) {
    spec.literal = files.elements(field, dtype, Overflow::refuse);
    if (const auto key = field.find("key")) spec.file_key = key->text();
    spec.origin = (spec.file_key ? *spec.file_key + " from " : "from ") + file->text();
    spec.file = std::filesystem::absolute(*file->location().file).parent_path() / file->text();
    require_consistent(spec, *file);
  } else if (const auto values = field.find("values")) {
    read_literal(*values, spec);
    require_consistent(spec, *values);
  } else {
    const std::optional<Field> fill = field.find("fill");
    spec.fill = fill ? read_fill(*fill, spec.desc) : make_fill(default_fill(dtype), spec.desc);
    const std::optional<Field> overwrites = field.find("overwrite");
    for (const Field& item : overwrites ? overwrites->one_or_more() : std::vector<Field>())
      spec.overwrites.push_back(read_overwrite(item, spec.desc));
  }
  return spec;
}

}  // namespace conform
