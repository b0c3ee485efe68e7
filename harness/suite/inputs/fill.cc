#include "harness/suite/inputs/fill.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/suite/inputs/generate.h"
#include "harness/system/errors.h"

namespace conform {
namespace {

using Kind = Fill::Kind;
using Takes = FillForm::Takes;
using Numbers = std::vector<Number>;

Fill choice_of(Numbers choices) { return {.kind = Kind::choice, .choices = std::move(choices)}; }

Fill normal_fill(const Numbers& given, DType /*dtype*/) {
  if (given.empty()) return {Kind::normal, 0, 1};
  require<InputError>(given[1] >= 0, "a standard deviation cannot be negative");
  return {Kind::normal, given[0], given[1]};
}

Fill uniform_fill(const Numbers& given, DType dtype) {
  if (given.empty() && lowest_of(dtype) > 0) return {Kind::uniform, 0.125, 2};
  if (given.empty())
    return is_float(dtype) ? Fill{Kind::uniform, -1, 1}
                           : Fill{Kind::uniform, lowest_number(dtype), highest_number(dtype)};
  require<InputError>(given[0] <= given[1], "the lowest value is above the highest");
  return {Kind::uniform, given[0], given[1]};
}

Fill choice_fill(const Numbers& given, DType /*dtype*/) {
  require<InputError>(!given.empty(), "this fill needs a value, as in {{constant: 1}} or {{choice: [1, 2]}}");
  return choice_of(given);
}

// No zeros, so that every dropped term changes a sum.
Fill exact_fill(const Numbers& given, DType dtype) {
  const bool lacks_sign = lowest_of(dtype) >= 0 && dtype != DType::boolean;
  const int64_t largest = !given.empty() ? static_cast<int64_t>(given[0]) : lacks_sign ? 2 : 1;
  require<InputError>(largest >= 1 && largest <= 127, "the largest magnitude must be from 1 to 127");
  Numbers choices;
  for (int64_t n = -largest; n <= largest; ++n) {
    if ((n != 0 || dtype == DType::boolean) && can_hold(dtype, static_cast<Number>(n)))
      choices.push_back(static_cast<Number>(n));
  }
  return choice_of(choices);
}

Fill extreme_fill(const Numbers& /*none*/, DType dtype) {
  return choice_of({lowest_number(dtype), highest_number(dtype)});
}

// About half of these are subnormal.
Fill tiny_fill(const Numbers& /*none*/, DType dtype) {
  return {Kind::normal, 0, is_float(dtype) ? 1.5 * std::ldexp(1.0, format_of(dtype).min_exponent) : 1};
}

Fill special_fill(const Numbers& /*none*/, DType dtype) {
  const Number low = lowest_number(dtype);
  const Number high = highest_number(dtype);
  if (!is_float(dtype)) return choice_of({low, low + 1, 0, 1, high - 1, high});
  const double least = format_of(dtype).smallest_subnormal();
  Numbers choices = {0.0, -0.0, 1, -1, least, -least, low, high, INFINITY, -INFINITY, NAN};
  std::erase_if(choices, [&](Number choice) { return !can_hold(dtype, choice); });
  return choice_of(choices);
}

// The ends between which the dtype holds every whole number.
std::pair<Number, Number> whole_range(DType dtype) {
  if (!is_float(dtype)) return {lowest_number(dtype), highest_number(dtype)};
  const Number most = 1 / format_of(dtype).unit_roundoff();
  return {lowest_of(dtype) > 0 ? 1 : -most, most};
}

template <Kind kKind>
Fill index_fill(const Numbers& given, DType dtype) {
  if (given.empty() && kKind == Kind::permutation) return {kKind, 0, 0};
  require<InputError>(!given.empty(), "the fill '{0}' needs its ends, as in {{{0}: [0, 100]}}",
                      name_of(kKind));
  constexpr bool kHasEnd = kKind == Kind::offsets;
  const Number last = kHasEnd ? given[1] : given[1] - 1;
  require<InputError>(
      last >= given[0], "{}",
      kHasEnd ? "the first offset is above the last" : "this range is empty, since its end is excluded");
  const auto [least, most] = whole_range(dtype);
  require<InputError>(given[0] >= least && last <= most, "{} holds every whole number only from {} to {}",
                      name_of(dtype), static_cast<int64_t>(least), static_cast<int64_t>(most));
  return {kKind, given[0], given[1]};
}

constexpr auto kForms = std::to_array<FillForm>({
    {"normal", normal_fill, 2, Takes::reals, "two numbers, [mean, standard deviation]"},
    {"uniform", uniform_fill, 2, Takes::elements, "two numbers, [lowest, highest]"},
    {"constant", choice_fill, 1, Takes::elements, "one number"},
    {"choice", choice_fill, SIZE_MAX, Takes::elements, "a list of numbers"},
    {"exact", exact_fill, 1, Takes::integers, "one number, the largest magnitude"},
    {"index", [](const Numbers&, DType) { return Fill{Kind::index}; }},
    {"bits", [](const Numbers&, DType) { return Fill{Kind::bits}; }},
    {"every", [](const Numbers&, DType) { return Fill{Kind::every}; }},
    {"extreme", extreme_fill},
    {"tiny", tiny_fill},
    {"special", special_fill},
    {"range", index_fill<Kind::range>, 2, Takes::integers,
     "two numbers, [low, high], where high is excluded"},
    {"permutation", index_fill<Kind::permutation>, 2, Takes::integers,
     "two numbers, [low, high], where high is excluded"},
    {"offsets", index_fill<Kind::offsets>, 2, Takes::integers, "two numbers, [first, last]"},
});

std::string describe_fill(const Fill& fill, DType dtype) {
  if (fill.kind == Kind::choice) {
    if (fill.choices.size() == 1) return "constant " + to_string(fill.choices[0], dtype);
    if (fill.choices.size() > 12) return fmt::format("one of {} values", fill.choices.size());
    return fmt::format("one of {:g}",
                       fmt::join(std::vector<double>(fill.choices.begin(), fill.choices.end()), ", "));
  }
  if (fill.kind == Kind::bits) return "random bits";
  if (fill.kind == Kind::every) return "every bit pattern";
  if (fill.kind == Kind::index || fill.permutes_positions()) return std::string(name_of(fill.kind));
  if (fill.kind != Kind::normal)
    return fmt::format("{}({}, {})", name_of(fill.kind), to_string(fill.first, dtype),
                       to_string(fill.second, dtype));
  if (fill.first == 0 && fill.second == 1) return "normal";
  return fmt::format("normal({:g}, {:g})", static_cast<double>(fill.first), static_cast<double>(fill.second));
}

}  // namespace

std::span<const FillForm> fill_forms() { return kForms; }

std::string_view name_of(Fill::Kind kind) {
  constexpr std::array kNames = {"normal", "uniform",     "choice",  "index", "bits",
                                 "range",  "permutation", "offsets", "every"};
  return kNames.at(static_cast<size_t>(kind));
}

FillSpec default_fill(DType dtype) { return is_float(dtype) && lowest_of(dtype) < 0 ? "normal" : "uniform"; }

Fill make_fill(const FillSpec& spec, const TensorDesc& desc) {
  const FillForm& form =
      *std::ranges::find_if(kForms, [&](const FillForm& each) { return spec.name == each.name; });
  require<InputError>(spec.arguments.empty() || form.count == SIZE_MAX || spec.arguments.size() == form.count,
                      "the fill '{}' takes {}", form.name, form.usage);
  const FloatFormat& widest = desc.dtype == DType::f64 ? kF64 : kF32;
  for (const Number number : spec.arguments) {
    require<InputError>(form.count != 2 || std::abs(number) <= widest.largest(),
                        "this fill takes finite numbers within {}'s range", widest.name);
    const DType holder = form.takes == Takes::elements   ? desc.dtype
                         : form.takes == Takes::integers ? DType::s64
                                                         : DType::f64;
    require<InputError>(can_hold(holder, number), "{} does not fit {}", static_cast<double>(number),
                        name_of(holder));
  }
  Fill fill = form.make(spec.arguments, desc.dtype);
  if (const std::optional<std::string> reason = misfit(fill, desc)) throw InputError(*reason);
  return fill;
}

void set_fill(TensorSpec& tensor, const FillSpec& spec) {
  tensor.fill = make_fill(spec, tensor.desc);
  tensor.overwrites.clear();
  tensor.literal.reset();
}

std::optional<std::string> misfit(const Fill& fill, const TensorDesc& desc) {
  if (fill.kind != Kind::permutation) return std::nullopt;
  const Number values =
      fill.permutes_positions() ? whole_range(desc.dtype).second + 1 : fill.second - fill.first;
  const int64_t count = without_repeats(desc).count();
  if (static_cast<Number>(count) <= values) return std::nullopt;
  return fmt::format("a permutation of {} elements needs as many values, and {} has {}", count,
                     fill.permutes_positions() ? name_of(desc.dtype) : "this range",
                     static_cast<int64_t>(values));
}

std::string describe_values(const TensorSpec& tensor) {
  if (tensor.literal) return tensor.origin.empty() ? "literal values" : tensor.origin;
  std::string text = describe_fill(tensor.fill, tensor.desc.dtype);
  for (const Overwrite& box : tensor.overwrites)
    text += fmt::format("; {} from {} up to {}", describe_fill(box.fill, tensor.desc.dtype),
                        to_string(box.begin), to_string(box.end));
  return text;
}

}  // namespace conform
