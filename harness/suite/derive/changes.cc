#include "harness/suite/derive/changes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "harness/formats/yaml_scalars.h"

namespace conform {
namespace {

constexpr size_t kMostCombined = 8;
constexpr int64_t kLargestTried = 1 << 20;

// The sizes among the other variables.
std::vector<int64_t> other_numbers(const Choice& choice, const Variable& changing) {
  std::vector<int64_t> numbers;
  for (const Variable& variable : choice.variables->all) {
    const AttrValue& value = choice.names.at(variable.name);
    const auto* list = std::get_if<Shape>(&value);
    if (list != nullptr) numbers.insert(numbers.end(), list->begin(), list->end());
    if (const auto* number = std::get_if<int64_t>(&value); number != nullptr && &variable != &changing)
      numbers.push_back(*number);
  }
  std::erase_if(numbers, [](int64_t number) { return number < 1 || number > kLargestTried; });
  return numbers;
}

std::set<int64_t> sizes_near(int64_t size, const Choice& choice, const Variable& changing) {
  size = std::clamp<int64_t>(size, 0, kLargestTried);
  const std::vector<int64_t> others = other_numbers(choice, changing);
  std::set<int64_t> units = choice.variables->whole_numbers;
  units.insert({1, 2, 3, 4, 8, 16, 32, 64, 128});
  units.insert(others.begin(), others.end());
  std::set<int64_t> sizes = {size - 1, size + 1, size / 2, size / 8, 2 * size};
  for (size_t i = 0; i < std::min(others.size(), kMostCombined); ++i) {
    for (size_t j = 0; j <= i; ++j) {
      const auto [low, high] = std::minmax(others[i], others[j]);
      units.insert(low * high);
      sizes.insert({low + high, high - low, high / low, ceil_div(high, low)});
    }
  }
  for (const int64_t unit : units)
    sizes.insert({unit, unit - 1, unit + 1, unit / 2, round_up(size, unit), std::gcd(size, unit)});
  std::erase_if(sizes, [](int64_t number) { return number < 1 || number > kLargestTried; });
  return sizes;
}

void add_lists(const Shape& list, const Choice& choice, const Variable& changing,
               std::vector<AttrValue>& values) {
  for (size_t i = 0; i < std::min(list.size(), kMostCombined); ++i) {
    for (const int64_t size : sizes_near(list[i], choice, changing)) {
      Shape changed = list;
      changed[i] = size;
      values.emplace_back(changed);
    }
    values.emplace_back(Shape(list.begin() + static_cast<std::ptrdiff_t>(i) + 1, list.end()));
  }
  Shape longer = list;
  while (longer.size() < list.size() + 3) {
    longer.insert(longer.begin(), 2);
    values.emplace_back(longer);
  }
}

void add_unlikely(const Choice& choice, const AttrSpec& attr, std::vector<AttrValue>& values) {
  if (attr.type == AttrType::integer)
    values.insert(values.end(), {int64_t{0}, int64_t{-1}, int64_t{-2}, int64_t{-9}, int64_t{1} << 32});
  if (attr.type == AttrType::word && attr.words.empty()) values.emplace_back(std::string("unknown"));
  if (attr.type == AttrType::integers) {
    const Shape list = choice.names.find<Shape>(attr.name).value_or(Shape{1});
    values.insert(values.end(), {Shape(list.size(), 0), Shape(list.size(), -1)});
  }
  if (attr.type == AttrType::real) values.insert(values.end(), {0.0, -1.0});
}

// It goes into a case's id, where 0.8 - 0.5 should read 0.3.
double to_few_digits(double value) { return parse_real(fmt::format("{:.12g}", value)).value_or(value); }

std::vector<AttrValue> attribute_values(const Choice& choice, const Variable& variable, bool any_value) {
  const AttrSpec& attr = choice.op().attrs[variable.index];
  std::vector<AttrValue> values = likely_values(choice.op(), attr);
  if (!attr.required) values.push_back(attr.default_value);
  if (any_value) add_unlikely(choice, attr, values);
  for (const AttrValue& limit : compared_with(choice.op(), attr)) {
    if (const auto* real = std::get_if<double>(&limit))
      values.insert(values.end(), {*real / 2, to_few_digits(*real + 0.5), to_few_digits(*real - 0.5)});
  }
  return values;
}

std::vector<AttrValue> values_of(const Choice& choice, const Variable& variable, bool any_value) {
  const AttrValue& now = choice.names.at(variable.name);
  std::vector<AttrValue> values;
  if (variable.kind == Variable::Kind::attribute) values = attribute_values(choice, variable, any_value);
  if (variable.kind == Variable::Kind::presence) values = {false, true};
  const auto is_empty = [&](const Variable& axis) {
    return axis.kind == Variable::Kind::extent && choice.names.get<int64_t>(axis.name) == 0;
  };
  if (variable.kind == Variable::Kind::extent &&
      (any_value || std::ranges::any_of(choice.variables->all, is_empty)))
    values = {int64_t{0}};
  if (variable.kind == Variable::Kind::dtype) {
    const InputSpec& input = choice.op().inputs[variable.index];
    for (const DTypeRow& row : kDTypeTable) {
      if (input.takes_any_dtype ? row.in_first_release
                                : std::ranges::count(input.listed_dtypes(), row.dtype) > 0)
        values.emplace_back(std::string(name_of(row.dtype)));
    }
  }
  if (const auto* list = std::get_if<Shape>(&now)) add_lists(*list, choice, variable, values);
  if (const auto* number = std::get_if<int64_t>(&now)) {
    for (const int64_t size : sizes_near(*number, choice, variable)) values.emplace_back(size);
  }
  std::erase(values, now);
  return values;
}

double distance_between(double a, double b) {
  return std::abs(std::copysign(std::log1p(std::abs(a)), a) - std::copysign(std::log1p(std::abs(b)), b));
}

double distance_between(const AttrValue& a, const AttrValue& b) {
  if (a.index() != b.index()) return 1;
  if (const auto* real = std::get_if<double>(&a))
    return std::isfinite(*real) ? distance_between(*real, std::get<double>(b)) : 1;
  if (const auto* whole = std::get_if<int64_t>(&a))
    return distance_between(static_cast<double>(*whole), static_cast<double>(std::get<int64_t>(b)));
  const auto* first = std::get_if<Shape>(&a);
  if (first == nullptr) return 1;
  const auto& second = std::get<Shape>(b);
  double sum = std::abs(static_cast<double>(std::ssize(*first) - std::ssize(second)));
  for (size_t i = 1; i <= std::min(first->size(), second.size()); ++i)
    sum += distance_between(static_cast<double>((*first)[first->size() - i]),
                            static_cast<double>(second[second.size() - i]));
  return sum;
}

}  // namespace

std::vector<ChoiceChange> changes_from(const Choice& choice, bool any_value) {
  std::vector<ChoiceChange> changes;
  for (const Variable& variable : choice.variables->all) {
    for (AttrValue& value : values_of(choice, variable, any_value)) {
      // Rounded, so that the order does not depend on a machine's logarithm.
      const double distance =
          std::round(1024 * distance_between(choice.names.at(variable.name), value)) / 1024;
      changes.push_back({&variable, std::move(value), std::isfinite(distance) ? distance : 1});
    }
  }
  std::ranges::stable_sort(changes, {}, &ChoiceChange::distance);
  return changes;
}

}  // namespace conform
