#include "references/formula/value.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "references/primitives/rounding.h"
#include "references/tensor/suggest.h"

namespace conform::formula {

Value::Value(std::string value) : held(std::move(value)) { weight += std::ssize(text()) / 64; }

Value::Value(Tuple items) {
  constexpr int kDeepestTuple = 16;
  for (const Value& item : items) {
    weight += item.weight;
    depth = std::max(depth, item.depth + 1);
  }
  require<TooLarge>(weight - 1 <= kLongestTuple, "a tuple is past the limit of {} items", kLongestTuple);
  require<TooLarge>(depth < kDeepestTuple, "a tuple is past the limit of {} levels", kDeepestTuple);
  held = std::make_shared<const Tuple>(std::move(items));
}

Value::Value(const Shape& shape) : Value(Tuple(shape.begin(), shape.end())) {}

Value::Value(const AttrValue& value) {
  std::visit(
      [&]<class T>(const T& held_value) {
        if constexpr (!std::is_same_v<T, std::monostate>) *this = Value(held_value);
      },
      value);
}

void Value::fail(std::string_view wanted) const {
  throw OutsideContract(
      fmt::format("this needs {}, not {}", wanted, is<std::string>() ? "'" + text() + "'" : show()));
}

bool Value::truth() const {
  require<OutsideContract>(
      !is<Tensor>(),
      "a tensor is neither true nor false; use where(condition, a, b), and & | ~ for and, or, not");
  if (is_number()) return real() != 0;
  if (is_tuple()) return !tuple().empty();
  return is<std::string>() ? !text().empty() : !is_none();
}

int64_t Value::integer() const {
  if (is<double>())
    throw OutsideContract(
        fmt::format("this needs a whole number, not the float {}; use // to divide", show()));
  if (!is_whole_number()) fail("a whole number");
  return is<bool>() ? static_cast<int64_t>(std::get<bool>(held)) : std::get<int64_t>(held);
}

double Value::real() const {
  if (!is_number()) fail("a number");
  return is<double>() ? std::get<double>(held) : static_cast<double>(integer());
}

const std::string& Value::text() const {
  if (!is<std::string>()) fail("a string");
  return std::get<std::string>(held);
}

DType Value::dtype() const {
  if (!is<std::string>()) fail("a dtype, such as f32 or x.dtype");
  if (const std::optional<DType> dtype = parse_dtype(text())) return *dtype;
  std::vector<std::string_view> names(kCaseDTypes.size());
  std::ranges::transform(kCaseDTypes, names.begin(), [](DType dtype) { return name_of(dtype); });
  throw OutsideContract(unknown_name("dtype", text(), names));
}

const Tuple& Value::tuple() const {
  if (!is_tuple()) fail("a tuple");
  return *std::get<std::shared_ptr<const Tuple>>(held);
}

Shape Value::integers() const {
  if (!is_tuple()) return {integer()};
  Shape shape;
  for (const Value& item : tuple()) shape.push_back(item.integer());
  return shape;
}

const Tensor& Value::tensor() const {
  if (is_none())
    throw OutsideContract("this needs a tensor, not None; an optional input needs `if NAME is None`");
  if (!is<Tensor>()) fail("a tensor");
  return std::get<Tensor>(held);
}

Tensor Value::tensor_beside(const Tensor& partner) const {
  if (is<bool>() && !is_float(partner->dtype))
    return primitive::filled({}, static_cast<Number>(integer()), DType::boolean, partner);
  if (is_whole_number()) return primitive::constant(integer(), partner);
  return is<double>() ? primitive::constant(real(), partner) : tensor();
}

AttrValue Value::attribute() const {
  if (is_none()) return {};
  if (is<bool>()) return std::get<bool>(held);
  if (is<int64_t>()) return integer();
  if (is<double>()) return real();
  if (is<std::string>()) return text();
  if (!is_tuple()) fail("a number, a string or whole numbers");
  return integers();
}

std::string Value::show() const {
  constexpr size_t kMostShown = 32;
  if (is<Tensor>()) return "a tensor " + describe(tensor());
  if (is<Slice>()) return "a slice";
  if (is<Ellipsis>()) return "...";
  if (!is_tuple()) return is_none() ? "None" : to_string(attribute());
  std::vector<std::string> items;
  for (const Value& item : std::span(tuple()).first(std::min(tuple().size(), kMostShown)))
    items.push_back(item.show());
  return fmt::format("[{}{}]", fmt::join(items, ", "), tuple().size() > kMostShown ? ", ..." : "");
}

std::vector<Tensor> tensors_of(const Tuple& values, const Tensor& otherwise) {
  Tensor partner;
  for (const Value& value : values) {
    if (value.is<Tensor>() &&
        (!partner || common_dtype(std::array{partner, value.tensor()}) != partner->dtype))
      partner = value.tensor();
  }
  // On their own, whole numbers stay whole, and no number is rounded to a 16-bit input's precision.
  if (!partner) partner = primitive::filled({}, 0, DType::s32, otherwise);
  std::vector<Tensor> tensors;
  tensors.reserve(values.size());
  for (const Value& value : values) tensors.push_back(value.tensor_beside(partner));
  return tensors;
}

}  // namespace conform::formula
