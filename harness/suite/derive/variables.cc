#include "harness/suite/derive/variables.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace conform {
namespace {

constexpr size_t kMostMentioned = 12;
constexpr int64_t kLargestMentioned = 1 << 20;

template <class Visit>
void visit_terms(const Expression& expression, const Visit& visit) {
  visit(expression);
  // A function's name is no axis.
  const bool is_call = expression.kind == Expression::Kind::call;
  for (const Expression& part : std::span(expression.parts).subspan(is_call ? 1 : 0))
    visit_terms(part, visit);
}

template <class Visit>
void visit_conditions_and_formula(const Operator& op, const Visit& visit) {
  for (const Condition& condition : op.requirements) visit_terms(condition.holds, visit);
  for (const Condition& condition : op.assumptions) visit_terms(condition.holds, visit);
  for (const Statement& statement : op.formula) visit_terms(statement.value, visit);
}

void add_axes(const Operator& op, const InputSpec& input, std::vector<Variable>& all) {
  const std::vector<AxisPattern>& words = pattern_of(input);
  for (size_t word = 0; word < words.size(); ++word) {
    const auto kind =
        words[word].kind == AxisPattern::Kind::many ? Variable::Kind::extents : Variable::Kind::extent;
    const auto add = [&](const std::string& name) {
      if (std::ranges::count(op.attrs, name, &AttrSpec::name) +
              std::ranges::count(op.inputs, name, &InputSpec::name) >
          0)
        return;
      if (std::ranges::count(all, name, &Variable::name) == 0) all.push_back({name, kind});
      std::ranges::find(all, name, &Variable::name)->is_innermost |= word + 1 == words.size();
    };
    if (const std::string name = axis_variable(input, word); !name.empty()) {
      add(name);
      continue;
    }
    visit_terms(words[word].extent, [&](const Expression& term) {
      if (term.kind == Expression::Kind::name) add(term.text);
    });
  }
}

// They differ, so that a kernel which takes one axis for another fails.
void set_plain_extents(std::vector<Variable>& axes) {
  constexpr std::array<int64_t, 4> kInner = {40, 24, 16, 8};
  constexpr std::array<int64_t, 6> kOuter = {5, 6, 7, 4, 9, 3};
  size_t inner = 0;
  size_t outer = 0;
  size_t groups = 0;
  for (Variable& axis : axes) {
    if (axis.kind == Variable::Kind::extent) {
      axis.plain = axis.is_innermost ? kInner[inner++ % kInner.size()] : kOuter[outer++ % kOuter.size()];
      continue;
    }
    Shape extents = groups++ == 0 ? Shape{2, 3} : Shape{4};
    if (axis.is_innermost) extents.push_back(kInner[inner++ % kInner.size()]);
    axis.plain = extents;
  }
}

AttrValue plain_value(const Operator& op, const AttrSpec& attr) {
  if (!attr.required) return attr.default_value;
  if (attr.type == AttrType::integer) return int64_t{2};
  const std::vector<AttrValue> values = likely_values(op, attr);
  return values.empty() ? AttrValue(attr.name) : values[0];
}

std::vector<AttrValue> likely_whole_numbers(const AttrSpec& attr) {
  const auto* given = std::get_if<int64_t>(&attr.default_value);
  std::vector<AttrValue> values = {int64_t{1}, int64_t{2}, int64_t{3}, int64_t{8}};
  if (given == nullptr || *given > kLargestMentioned || *given < -kLargestMentioned) return values;
  // A count is never negative, and an axis or an offset seldom has a default above 0.
  if (*given <= 0) values.insert(values.end(), {int64_t{0}, int64_t{-1}, int64_t{-2}});
  values.emplace_back(*given + 1);
  return values;
}

std::vector<AttrValue> likely_lists(const AttrSpec& attr) {
  const auto* given = std::get_if<Shape>(&attr.default_value);
  if (given == nullptr)
    return {Shape{2, 2}, Shape{1}, Shape{2}, Shape{1, 2}, Shape{2, 0, 1}, Shape{2, 2, 2}, Shape{-1}};
  std::vector<AttrValue> values = {Shape(given->rbegin(), given->rend()), Shape(given->size(), 2)};
  for (size_t i = 0; i < std::min(given->size(), kMostMentioned); ++i) {
    Shape list = *given;
    list[i] = std::min(list[i], kLargestMentioned) + 1;
    values.emplace_back(list);
  }
  return values;
}

std::vector<AttrValue> likely_of_type(const AttrSpec& attr) {
  switch (attr.type) {
    case AttrType::integer:
      return likely_whole_numbers(attr);
    case AttrType::real: {
      const auto* given = std::get_if<double>(&attr.default_value);
      if (given == nullptr || *given == 0 || !std::isfinite(4 * *given)) return {0.25, 1.5};
      return {std::copysign(0.25, *given), 4 * *given};
    }
    case AttrType::boolean:
      return {false, true};
    case AttrType::integers:
      return likely_lists(attr);
    case AttrType::dtype: {
      const auto* given = std::get_if<std::string>(&attr.default_value);
      if (given != nullptr && !is_float(parse_dtype(*given).value_or(DType::f32))) return {};
      return {std::string("f32"), std::string("f16"), std::string("bf16")};
    }
    case AttrType::word:
      break;
  }
  return {};
}

// The constant as a value of the attribute, if it can be one.
std::optional<AttrValue> as_value_of(const AttrSpec& attr, const AttrValue& constant) {
  const auto* whole = std::get_if<int64_t>(&constant);
  const auto* word = std::get_if<std::string>(&constant);
  if (whole != nullptr && attr.type == AttrType::real) return static_cast<double>(*whole);
  const bool fits = (whole != nullptr && attr.type == AttrType::integer && *whole <= kLargestMentioned) ||
                    (std::holds_alternative<double>(constant) && attr.type == AttrType::real) ||
                    (word != nullptr && attr.type == AttrType::word && attr.words.empty());
  return fits ? std::optional(constant) : std::nullopt;
}

}  // namespace

Variables::Variables(const Operator& op) : op(op) {
  for (const InputSpec& input : op.inputs) add_axes(op, input, all);
  set_plain_extents(all);
  for (size_t i = 0; i < op.attrs.size(); ++i)
    all.push_back({op.attrs[i].name, Variable::Kind::attribute, plain_value(op, op.attrs[i]), i});
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const InputSpec& input = op.inputs[i];
    if (input.arity == Arity::list)
      all.push_back({members_variable(input), Variable::Kind::members, int64_t{3}, i});
    if (input.arity == Arity::optional)
      all.push_back({presence_variable(input), Variable::Kind::presence, true, i});
    if (input.dtypes.size() > 1 || input.takes_any_dtype || !input.other_dtypes.empty())
      all.push_back({dtype_variable(input), Variable::Kind::dtype, {}, i});
  }
  visit_conditions_and_formula(op, [&](const Expression& term) {
    const auto* number = std::get_if<int64_t>(&term.value);
    if (number != nullptr && *number > 1 && *number <= kLargestMentioned &&
        whole_numbers.size() < kMostMentioned)
      whole_numbers.insert(*number);
  });
}

std::string axis_variable(const InputSpec& input, size_t word) {
  const AxisPattern& axis = pattern_of(input)[word];
  if (axis.extent.kind != Expression::Kind::name) return "";
  if (axis.extent.text != "_") return axis.extent.text;
  return axis.kind == AxisPattern::Kind::many ? "..." : fmt::format("{}.{}", input.name, word);
}

std::string members_variable(const InputSpec& input) { return input.name + ".length"; }
std::string presence_variable(const InputSpec& input) { return input.name + ".given"; }
std::string dtype_variable(const InputSpec& input) { return input.name + ".dtype"; }

const std::vector<AxisPattern>& pattern_of(const InputSpec& input) {
  static const std::vector<AxisPattern> kAnyShape = {
      {.kind = AxisPattern::Kind::many,
       .broadcasts = true,
       .extent = {.kind = Expression::Kind::name, .text = "_"}}};
  return input.shape ? *input.shape : kAnyShape;
}

std::vector<AttrValue> compared_with(const Operator& op, const AttrSpec& attr) {
  std::vector<AttrValue> values;
  const auto add = [&](const Expression& term) {
    const std::optional<AttrValue> value = as_value_of(attr, term.value);
    if (value && values.size() < kMostMentioned && std::ranges::count(values, *value) == 0)
      values.push_back(*value);
  };
  visit_conditions_and_formula(op, [&](const Expression& term) {
    constexpr std::array<std::string_view, 7> kComparisons = {"<", "<=", ">", ">=", "==", "!=", "in"};
    if (term.kind != Expression::Kind::binary || std::ranges::count(kComparisons, term.text) == 0) return;
    for (size_t side = 0; side < 2; ++side) {
      const Expression& name = term.parts[side];
      const Expression& other = term.parts[1 - side];
      if (name.kind != Expression::Kind::name || name.text != attr.name) continue;
      add(other);
      if (other.kind == Expression::Kind::tuple) std::ranges::for_each(other.parts, add);
    }
  });
  return values;
}

std::vector<AttrValue> likely_values(const Operator& op, const AttrSpec& attr) {
  std::vector<AttrValue> values = likely_of_type(attr);
  values.insert(values.end(), attr.words.begin(), attr.words.end());
  for (const AttrValue& value : compared_with(op, attr)) {
    if (std::ranges::count(values, value) == 0) values.push_back(value);
  }
  return values;
}

}  // namespace conform
