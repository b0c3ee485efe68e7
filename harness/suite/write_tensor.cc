#include "harness/suite/write_tensor.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/formats/packing.h"
#include "harness/formats/yaml_scalars.h"
#include "harness/suite/inputs/fill.h"

namespace conform {
namespace {

constexpr int64_t kMostSpelled = 1024;

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

bool is_plain(std::string_view text) {
  const auto is_safe = [](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || std::string_view(" -./@=+").find(c) != std::string::npos;
  };
  return !text.empty() && is_letter(text.front()) && text.back() != ' ' &&
         std::ranges::all_of(text, is_safe) && !parse_boolean(text) && text != "null" && text != "Null" &&
         text != "NULL";
}

std::string yaml_exact(Number value, DType dtype) {
  return is_float(dtype) || !can_hold(dtype, value) ? yaml_number(static_cast<double>(value))
                                                    : std::to_string(static_cast<int64_t>(value));
}

// With the fewest digits that the dtype rounds back to it.
std::string yaml_element(Number number, DType dtype) {
  if (dtype == DType::boolean) return number != 0 ? "true" : "false";
  const auto value = static_cast<double>(number);
  const bool is_small_whole = value == std::trunc(value) && std::abs(value) < 1e6;
  if (!is_float(dtype) || dtype == DType::f64 || !std::isfinite(value) || is_small_whole)
    return yaml_exact(number, dtype);
  for (int digits = 1; digits < 10; ++digits) {
    const double shorter = parse_real(fmt::format("{:.{}g}", value, digits)).value_or(value);
    if (format_of(dtype).round(shorter) == value) return yaml_number(shorter);
  }
  return yaml_number(value);
}

std::string nested(std::span<const Number> values, std::span<const int64_t> shape, DType dtype) {
  if (shape.empty()) return yaml_element(values[0], dtype);
  const size_t step = values.size() / static_cast<size_t>(shape[0]);
  std::vector<std::string> parts;
  for (size_t first = 0; first < values.size(); first += step)
    parts.push_back(nested(values.subspan(first, step), shape.subspan(1), dtype));
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

bool are_equal(const Fill& a, const Fill& b) {
  const auto same = [](Number x, Number y) {
    return std::signbit(x) == std::signbit(y) && (x == y || (std::isnan(x) && std::isnan(y)));
  };
  return a.kind == b.kind && same(a.first, b.first) && same(a.second, b.second) &&
         std::ranges::equal(a.choices, b.choices, same);
}

// In the shortest form that reads back as it.
std::string yaml_fill(const Fill& fill, DType dtype) {
  const auto is = [&](const FillSpec& spec) { return are_equal(make_fill(spec, {.dtype = dtype}), fill); };
  for (const char* name : {"normal", "tiny", "uniform", "index", "bits", "every", "permutation", "exact",
                           "extreme", "special"}) {
    if (is(name)) return name;
  }
  if (fill.kind != Fill::Kind::choice) {
    const DType of_ends = fill.is_for_indices()             ? DType::s64
                          : fill.kind == Fill::Kind::normal ? DType::f64
                                                            : dtype;
    return fmt::format("{{{}: [{}, {}]}}", name_of(fill.kind), yaml_exact(fill.first, of_ends),
                       yaml_exact(fill.second, of_ends));
  }
  const Number last = fill.choices.back();
  if (fill.choices.size() == 1) return fmt::format("{{constant: {}}}", yaml_exact(last, dtype));
  if (last >= 1 && can_hold(DType::s8, last) && is({"exact", {last}}))
    return fmt::format("{{exact: {}}}", static_cast<int>(last));
  std::vector<std::string> choices(fill.choices.size());
  std::ranges::transform(fill.choices, choices.begin(), [dtype](Number x) { return yaml_exact(x, dtype); });
  return fmt::format("{{choice: [{}]}}", fmt::join(choices, ", "));
}

std::string yaml_overwrite(const Overwrite& overwrite, const TensorDesc& desc) {
  std::vector<std::string> ranges;
  for (size_t axis = 0; axis < desc.rank(); ++axis) {
    const int64_t begin = std::clamp<int64_t>(overwrite.begin[axis], 0, desc.shape[axis]);
    const int64_t end = std::clamp(overwrite.end[axis], begin, desc.shape[axis]);
    if (end - begin == desc.shape[axis]) {
      ranges.emplace_back("all");
    } else {
      ranges.push_back(end == begin + 1 ? std::to_string(begin) : fmt::format("[{}, {}]", begin, end));
    }
  }
  while (!ranges.empty() && ranges.back() == "all") ranges.pop_back();
  return fmt::format("{{at: [{}], fill: {}}}", fmt::join(ranges, ", "),
                     yaml_fill(overwrite.fill, desc.dtype));
}

std::string yaml_placement(const TensorDesc& desc) {
  if (desc.layout == Layout::strided) return ", strides: " + to_string(desc.strides);
  std::string text = desc.layout == Layout::row ? "" : fmt::format(", layout: {}", name_of(desc.layout));
  if (desc.ld != make_desc(desc.dtype, desc.shape, desc.layout).ld) text += fmt::format(", ld: {}", desc.ld);
  return text;
}

std::string yaml_contents(const TensorSpec& spec) {
  if (spec.literal) {
    const TensorView literal = literal_view(spec);
    if (spec.file.empty() || is_spellable(literal)) return ", values: " + yaml_values(literal);
    return ", file: " + yaml_text(spec.file) + (spec.file_key ? ", key: " + yaml_text(*spec.file_key) : "");
  }
  const std::string fill = yaml_fill(spec.fill, spec.desc.dtype);
  std::string text = fill == default_fill(spec.desc.dtype).name ? "" : ", fill: " + fill;
  std::vector<std::string> overwrites;
  overwrites.reserve(spec.overwrites.size());
  for (const Overwrite& overwrite : spec.overwrites)
    overwrites.push_back(yaml_overwrite(overwrite, spec.desc));
  if (!overwrites.empty()) text += fmt::format(", overwrite: [{}]", fmt::join(overwrites, ", "));
  return text;
}

}  // namespace

std::string yaml_text(std::string_view text) {
  if (is_plain(text)) return std::string(text);
  std::string quoted = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') quoted += '\\';
    if (c == '\n') {
      quoted += "\\n";
    } else {
      quoted += byte < 0x20 || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
    }
  }
  return quoted + '"';
}

std::string yaml_number(double value) {
  if (std::isnan(value)) return ".nan";
  if (std::isinf(value)) return value > 0 ? ".inf" : "-.inf";
  if (value == 0 && std::signbit(value)) return "-0.0";
  std::string text = fmt::format("{}", value);
  // To readers of YAML 1.1, 1e+20 is text.
  if (const size_t e = text.find('e'); e != std::string::npos && text.find('.') == std::string::npos)
    text.insert(e, ".0");
  return text;
}

bool is_spellable(const TensorView& tensor) {
  const DType dtype = tensor.desc.dtype;
  if (tensor.desc.count() > kMostSpelled) return false;
  if (!is_float(dtype)) return true;
  alignas(double) std::array<std::byte, sizeof(double)> plain_nan{};
  store_scalar(dtype, NAN, plain_nan.data());
  for (int64_t i = 0; i < tensor.desc.count(); ++i) {
    const std::byte* element = tensor.data + i * size_of(dtype);
    if (std::isnan(load_scalar(dtype, element)) &&
        load_bits(dtype, element) != load_bits(dtype, plain_nan.data()))
      return false;
  }
  return true;
}

std::string yaml_values(const TensorView& tensor) {
  if (tensor.desc.count() == 0) return "[]";
  const DType dtype = tensor.desc.dtype;
  const TensorView dense = contiguous(tensor);
  std::vector<Number> values(static_cast<size_t>(tensor.desc.count()));
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = load_number(dtype, dense.data + static_cast<int64_t>(i) * size_of(dtype));
  return nested(values, tensor.desc.shape, dtype);
}

TensorView literal_view(const TensorSpec& spec) {
  return {make_desc(spec.desc.dtype, spec.desc.shape), spec.literal->data(), spec.literal};
}

std::string yaml_tensor(const TensorSpec& spec, DType case_dtype) {
  std::string text = "{shape: " + to_string(spec.desc.shape);
  // A bool file would not take the case's dtype.
  if (spec.desc.dtype != case_dtype || !spec.file.empty())
    text += fmt::format(", dtype: {}", name_of(spec.desc.dtype));
  if (!spec.storage.empty()) text += ", storage: " + yaml_text(spec.storage);
  text += yaml_placement(spec.desc);
  if (spec.offset != 0) text += fmt::format(", offset: {}", stored_offset(spec.desc.dtype, spec.offset));
  return text + yaml_contents(spec) + "}";
}

}  // namespace conform
