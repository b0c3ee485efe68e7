#include "harness/suite/derive/fills.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/system/errors.h"
#include "references/formula/formula.h"

namespace conform {
namespace {

Number number_of(const Operator& op, const Expression& expression, const Attributes& names) {
  const AttrValue value = evaluate_constant(op, expression, names);
  if (const auto* whole = std::get_if<int64_t>(&value)) return static_cast<Number>(*whole);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? 1 : 0;
  throw FormulaError(op.file, expression.place, fmt::format("`{}` is not a number", expression.source));
}

// The least and the greatest element of the dtype from `begin` up to `end`.
std::pair<Number, Number> elements_within(Number begin, Number end, DType dtype) {
  const Number low = std::max(begin, lowest_number(dtype));
  if (!is_float(dtype)) return {std::ceil(low), std::min(std::ceil(end) - 1, highest_number(dtype))};
  const FloatFormat& format = format_of(dtype);
  double least = format.round(static_cast<double>(low));
  double greatest = format.round(static_cast<double>(std::min(end, highest_number(dtype))));
  if (least < begin) least += format.ulp(std::abs(least));
  if (greatest >= end) greatest -= format.ulp(std::abs(greatest));
  return {least, greatest};
}

FillSpec declared_fill(const Operator& op, const InputSpec& input, const Attributes& names, DType dtype) {
  FillSpec fill = input.fill.c_str();
  for (const Expression& argument : input.fill_arguments)
    fill.arguments.push_back(number_of(op, argument, names));
  if (fill.arguments.empty() && !input.range.empty()) {
    const bool is_for_indices = fill.name == "range" || fill.name == "permutation" || fill.name == "offsets";
    if (!is_for_indices) fill.name = is_float(dtype) ? "uniform" : "range";
    const auto [least, greatest] =
        elements_within(number_of(op, input.range[0], names), number_of(op, input.range[1], names),
                        is_for_indices && is_float(dtype) ? DType::s64 : dtype);
    fill.arguments = {least, fill.name == "uniform" || fill.name == "offsets" ? greatest : greatest + 1};
  }
  // Arithmetic on axes may give a -0 that nobody meant.
  std::ranges::replace(fill.arguments, Number{0}, Number{0});
  return fill;
}

// Nothing if it has no such bounds.
std::optional<std::pair<Number, Number>> least_and_greatest(const Fill& fill, const TensorDesc& desc) {
  if (fill.kind == Fill::Kind::choice)
    return std::pair(std::ranges::min(fill.choices), std::ranges::max(fill.choices));
  if (fill.kind == Fill::Kind::index || fill.permutes_positions())
    return std::pair<Number, Number>(0, desc.count() - 1);
  if (fill.kind == Fill::Kind::normal || fill.kind == Fill::Kind::bits || fill.kind == Fill::Kind::every)
    return std::nullopt;
  const bool has_end = fill.kind == Fill::Kind::uniform || fill.kind == Fill::Kind::offsets;
  return std::pair(fill.first, has_end ? fill.second : fill.second - 1);
}

void set_element(TensorSpec& tensor, const Shape& index, Number value) {
  Overwrite& box =
      tensor.overwrites.emplace_back(Overwrite{index, index, make_fill({"constant", {value}}, tensor.desc)});
  for (int64_t& end : box.end) ++end;
}

}  // namespace

bool declares_values(const InputSpec& input) { return !input.fill.empty() || !input.range.empty(); }

void set_declared_fill(const Operator& op, const InputSpec& input, const Attributes& names,
                       TensorSpec& tensor) {
  const FillSpec fill = declared_fill(op, input, names, tensor.desc.dtype);
  try {
    set_fill(tensor, fill);
  } catch (const InputError& error) {
    // An empty tensor needs no values, and may have an empty range.
    if (tensor.desc.count() == 0) return set_fill(tensor, default_fill(tensor.desc.dtype));
    throw InputError(fmt::format(
        "{} cannot have the fill {}({}): {}", input.name, fill.name,
        fmt::join(std::vector<double>(fill.arguments.begin(), fill.arguments.end()), ", "), error.what()));
  }
  if (tensor.fill.kind != Fill::Kind::range || tensor.desc.count() < 2 || may_overlap(tensor.desc)) return;
  // Chance would seldom draw the ends of a long range.
  set_element(tensor, Shape(tensor.desc.rank()), tensor.fill.second - 1);
  set_element(tensor, coordinates_of(tensor.desc.count() - 1, tensor.desc.shape), tensor.fill.first);
}

void set_named_fill(const NamedFill& fill, TensorSpec& tensor) {
  const DType dtype = tensor.desc.dtype;
  if (is_float(dtype)) {
    set_fill(tensor, fill.of_floats);
    if (fill.outlier != 0 && tensor.desc.count() > 1)
      set_element(tensor, Shape(tensor.desc.rank()), fill.outlier);
    return;
  }
  FillSpec spec = fill.of_integers;
  for (Number& end : spec.arguments) end = std::clamp(end, lowest_number(dtype), highest_number(dtype));
  // Bytes are quantised data more often than indices.
  set_fill(tensor,
           dtype == DType::boolean || (size_of(dtype) == 1 && fill.name == "normal") ? "uniform" : spec);
}

bool is_in_range(const Operator& op, const InputSpec& input, const Attributes& names,
                 const TensorSpec& tensor) {
  if (input.range.empty() || tensor.desc.count() == 0) return true;
  const Number begin = number_of(op, input.range[0], names);
  const Number end = number_of(op, input.range[1], names);
  const auto is_within = [&](Number value) { return value >= begin && value < end; };
  if (tensor.literal) {
    const DType dtype = tensor.desc.dtype;
    for (int64_t i = 0; i < tensor.desc.count(); ++i) {
      if (!is_within(load_number(dtype, tensor.literal->data() + i * size_of(dtype)))) return false;
    }
    return true;
  }
  const auto fits = [&](const Fill& fill) {
    const auto ends = least_and_greatest(fill, tensor.desc);
    return ends && is_within(ends->first) && is_within(ends->second);
  };
  return fits(tensor.fill) && std::ranges::all_of(tensor.overwrites, fits, &Overwrite::fill);
}

}  // namespace conform
