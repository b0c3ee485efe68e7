#include "harness/suite/vary/defined_call.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "harness/suite/derive/invalid.h"
#include "harness/suite/derive/valid.h"
#include "harness/system/errors.h"

namespace conform {
namespace {

bool is_a_row_axis(const Operator& op, const Variable& variable) {
  return std::ranges::any_of(op.inputs, [&](const InputSpec& input) {
    const size_t words = pattern_of(input).size();
    return words > 1 && axis_variable(input, words - 2) == variable.name;
  });
}

// The last two axes of each input fill a tile. An example's own sizes stay.
std::optional<Choice> aligned(Choice choice) {
  const std::vector<Attributes>& examples = choice.op().examples;
  int64_t inner = 128;
  for (const Variable& variable : choice.variables->all) {
    if (!examples.empty() && examples[0].values.contains(variable.name)) continue;
    const bool is_list = variable.kind == Variable::Kind::extents;
    if (!is_list && variable.kind != Variable::Kind::extent) continue;
    int64_t size = is_a_row_axis(choice.op(), variable) ? 32 : 2;
    if (variable.is_innermost) size = std::exchange(inner, 64);
    choice.names.values[variable.name] = !is_list                ? AttrValue(size)
                                         : variable.is_innermost ? Shape{32, size}
                                                                 : Shape{size};
  }
  return nearest_valid(std::move(choice));
}

// The numbers in a choice that are sizes, with their names.
std::vector<std::pair<std::string, int64_t*>> sizes_in(Choice& choice) {
  std::vector<std::pair<std::string, int64_t*>> sizes;
  for (const Variable& variable : choice.variables->all) {
    AttrValue& value = choice.names.values.at(variable.name);
    if (variable.kind == Variable::Kind::extent) sizes.emplace_back(variable.name, &std::get<int64_t>(value));
    if (variable.kind != Variable::Kind::extents) continue;
    auto& list = std::get<Shape>(value);
    const std::string name = variable.name == "..." ? "shape" : variable.name;
    for (size_t i = 0; i < list.size(); ++i)
      sizes.emplace_back(list.size() == 1 ? name : fmt::format("{}.{}", name, i), &list[i]);
  }
  return sizes;
}

struct Option {
  std::string name;
  std::vector<AttrValue> values;  // The first is typical.
};

std::vector<Option> options_in(const Choice& choice) {
  std::vector<Option> options;
  for (const Variable& variable : choice.variables->all) {
    std::vector<AttrValue> values;
    if (variable.kind == Variable::Kind::presence) values = {false, true};
    if (variable.kind == Variable::Kind::attribute)
      values = likely_values(choice.op(), choice.op().attrs[variable.index]);
    std::erase(values, choice.names.at(variable.name));
    values.insert(values.begin(), choice.names.at(variable.name));
    if (values.size() > 1) options.push_back({variable.name, std::move(values)});
  }
  return options;
}

}  // namespace

std::optional<TypicalCall> typical_call_of(const std::vector<Choice>& plain) {
  std::optional<Choice> usual = aligned(plain.front());
  if (!usual) return std::nullopt;
  const Operator& op = usual->op();
  TypicalCall call{.name = op.name + "/derived/typical"};
  std::vector<Choice> points;
  for (const Choice& choice : plain) {
    Choice point = choice;
    point.names = usual->names;
    const std::optional<Case> made = choice.example == usual->example ? try_problem_of(point) : std::nullopt;
    if (!made || made->inference.refusal) continue;
    const bool has_dtype = std::ranges::any_of(op.inputs, follows_case_dtype);
    call.points.push_back(has_dtype ? fmt::format("dtype={}", name_of(choice.dtype)) : "");
    points.push_back(std::move(point));
  }
  for (const auto& [name, size] : sizes_in(*usual)) call.sizes.push_back({name, *size});
  const std::vector<Option> options = options_in(*usual);
  for (const Option& option : options) {
    std::vector<std::string>& labels = call.options.emplace_back();
    for (const AttrValue& value : option.values) labels.push_back(option.name + "=" + id_text(value));
  }
  for (const InputSpec& input : op.inputs) {
    if (!declares_values(input)) call.masked.push_back(input.name);
  }
  call.make = [points, options](const Variation& variation) {
    Choice choice = points[variation.point];
    auto next = variation.sizes.begin();
    for (const auto& [name, size] : sizes_in(choice)) *size = *next++;
    for (size_t i = 0; i < options.size(); ++i)
      choice.names.values[options[i].name] = options[i].values[variation.options[i]];
    Case problem = problem_of(choice);
    if (problem.inference.refusal) throw InputError(problem.inference.refusal->reason);
    problem.about = fmt::format("A call of {} whose sizes fill whole tiles.", choice.op().name);
    problem.tags = {"derived"};
    const std::vector<Condition>& conventions = choice.op().conventions;
    if (std::cmp_less(count_broken(choice, conventions), conventions.size()))
      problem.tags.emplace_back("convention");
    return problem;
  };
  return call;
}

}  // namespace conform
