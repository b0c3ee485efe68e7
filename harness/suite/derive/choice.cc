#include "harness/suite/derive/choice.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/suite/in_place.h"
#include "harness/suite/limits.h"
#include "harness/system/errors.h"
#include "references/formula/call.h"
#include "references/formula/formula.h"

namespace conform {
namespace {

constexpr int64_t kMostMembers = 256;

Shape extents_of_word(const Operator& op, const InputSpec& input, size_t word, const Attributes& names) {
  const Expression& extent = pattern_of(input)[word].extent;
  const std::string variable = axis_variable(input, word);
  const AttrValue value =
      names.values.contains(variable) ? names.at(variable) : evaluate_constant(op, extent, names);
  if (const auto* extents = std::get_if<Shape>(&value)) return *extents;
  const auto* whole = std::get_if<int64_t>(&value);
  require<OutsideContract>(whole != nullptr, "the size `{}` is {}, not a whole number", extent.source,
                           to_string(value));
  return {*whole};
}

DType dtype_under(const Choice& choice, const InputSpec& input) {
  if (const auto chosen = choice.names.values.find(dtype_variable(input));
      chosen != choice.names.values.end()) {
    if (const auto* name = std::get_if<std::string>(&chosen->second))
      return parse_dtype(*name).value_or(choice.dtype);
  }
  return input.dtypes.empty() || std::ranges::count(input.dtypes, choice.dtype) > 0 ? choice.dtype
                                                                                    : input.dtypes[0];
}

TensorSpec tensor_under(const Choice& choice, size_t index, std::string name, const Attributes& names) {
  const Operator& op = choice.op();
  const InputSpec& input = op.inputs[index];
  const Shape shape = shape_under(op, input, names, choice.inputs[index].broadcast);
  TensorSpec tensor{.name = std::move(name), .desc = make_desc(dtype_under(choice, input), shape)};
  if (declares_values(input)) {
    set_declared_fill(op, input, names, tensor);
  } else {
    set_named_fill(*choice.inputs[index].fill, tensor);
  }
  return tensor;
}

void add_members(const Choice& choice, std::vector<TensorSpec>& tensors) {
  const InputSpec& list = choice.op().inputs[0];
  const int64_t members = choice.names.get<int64_t>(members_variable(list));
  require<TooLarge>(members <= kMostMembers, "a list of {} tensors is too long", members);
  for (int64_t member = 0; member < members; ++member) {
    Attributes names = choice.names;
    // Members may differ along a _.
    for (size_t word = 0; word < pattern_of(list).size(); ++word) {
      const AxisPattern& axis = pattern_of(list)[word];
      if (axis.kind == AxisPattern::Kind::one && axis.extent.text == "_")
        std::get<int64_t>(names.values.at(axis_variable(list, word))) += member % 3;
    }
    tensors.push_back(tensor_under(choice, 0, fmt::format("{}{}", list.name, member), names));
  }
}

void infer_outputs(Case& problem) {
  Graph& graph = problem.graph;
  std::vector<TensorDesc> descs;
  for (const TensorSpec& input : problem.inputs) descs.push_back(input.desc);
  if (!problem.is_graph) {
    graph.value_names.clear();
    graph.outputs.clear();
    for (const TensorSpec& input : problem.inputs) graph.value_names.push_back(input.name);
  }
  problem.inference = problem.is_graph ? infer_graph(graph, descs) : name_outputs(graph, descs);
  size_of(problem);
  if (const std::optional<InPlaceFault> fault = in_place_fault(graph, problem.inference))
    throw UnusableNode(0, fault->reason);
}

Case without_outputs(const Choice& choice) {
  const Operator& op = choice.op();
  Case problem{.dtype = choice.dtype, .is_derived = true};
  Node& node = problem.graph.nodes.emplace_back(Node{.name = op.name, .op = &op});
  for (const AttrSpec& attr : op.attrs) node.attrs.values.emplace(attr.name, choice.names.at(attr.name));
  if (op.takes_list()) add_members(choice, problem.inputs);
  for (size_t i = 0; i < problem.inputs.size(); ++i) node.inputs.emplace_back(i);
  for (size_t i = 0; i < op.inputs.size() && !op.takes_list(); ++i) {
    node.inputs.emplace_back();
    if (!choice.has(op.inputs[i])) continue;
    node.inputs.back() = problem.inputs.size();
    problem.inputs.push_back(tensor_under(choice, i, op.inputs[i].name, choice.names));
  }
  require<OutsideContract>(!problem.inputs.empty(), "it has no input");
  const auto has_dtype = [&](const TensorSpec& input) { return input.desc.dtype == problem.dtype; };
  if (std::ranges::none_of(problem.inputs, has_dtype)) problem.dtype = problem.inputs[0].desc.dtype;
  return problem;
}

FormulaFailure formula_failure(const Case& problem, std::string reason, bool is_mistake) {
  const Node& node = problem.graph.nodes[0];
  FormulaFailure failure{.reason = std::move(reason), .is_mistake = is_mistake};
  std::vector<std::string> parts;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const std::optional<ValueId>& id = node.inputs[i];
    if (!id) {
      parts.push_back(node.op->inputs[i].name + " absent");
      continue;
    }
    const TensorSpec& input = problem.inputs[*id];
    parts.push_back(
        fmt::format("{} {} {}", input.name, name_of(input.desc.dtype), to_string(input.desc.shape)));
    failure.is_empty |= input.desc.count() == 0;
  }
  for (const auto& [name, value] : node.attrs.values)
    parts.push_back(fmt::format("{}={}", name, to_string(value)));
  failure.problem = fmt::format("{}", fmt::join(parts, ", "));
  return failure;
}

}  // namespace

Choice::Choice(std::shared_ptr<const Variables> variables, DType dtype, size_t example)
    : variables(std::move(variables)), dtype(dtype), example(example), inputs(op().inputs.size()) {
  if (example < op().examples.size()) names = op().examples[example];
  for (const Variable& variable : this->variables->all) names.values.emplace(variable.name, variable.plain);
}

bool Choice::has(const InputSpec& input) const {
  return input.arity != Arity::optional || names.get<bool>(presence_variable(input));
}

Choice Choice::with(const std::string& name, AttrValue value) const {
  Choice other = *this;
  other.names.values[name] = std::move(value);
  return other;
}

bool follows_case_dtype(const InputSpec& input) {
  return input.dtypes.empty() || std::ranges::count_if(input.dtypes, is_float) > 1;
}

bool is_free_integer(const Choice& choice, size_t index) {
  const InputSpec& input = choice.op().inputs[index];
  const DType dtype = dtype_under(choice, input);
  return choice.has(input) && !declares_values(input) && choice.inputs[index].fill != &kBitsFill &&
         !is_float(dtype) && dtype != DType::boolean;
}

Shape shape_under(const Operator& op, const InputSpec& input, const Attributes& names, uint32_t broadcast) {
  Shape reversed;
  for (size_t word = pattern_of(input).size(); word-- > 0;) {
    const Shape extents = extents_of_word(op, input, word, names);
    for (size_t i = extents.size(); i-- > 0;) {
      require<TooLarge>(reversed.size() < kMostAxes, "{} would have more than {} axes", input.name,
                        kMostAxes);
      require<OutsideContract>(extents[i] >= 0, "{} would have an axis of size {}", input.name, extents[i]);
      const bool is_one = pattern_of(input)[word].broadcasts && (broadcast >> reversed.size() & 1) != 0;
      reversed.push_back(is_one ? 1 : extents[i]);
    }
  }
  const std::vector<AxisPattern>& words = pattern_of(input);
  const bool may_be_shorter =
      !words.empty() && words[0].broadcasts && words[0].kind == AxisPattern::Kind::many;
  while (may_be_shorter && (broadcast & kDropsAxes) != 0 && reversed.size() >= words.size() &&
         reversed.back() == 1)
    reversed.pop_back();
  return {reversed.rbegin(), reversed.rend()};
}

Case problem_of(const Choice& choice) {
  try {
    Case problem = without_outputs(choice);
    infer_outputs(problem);
    return problem;
  } catch (const std::runtime_error& error) {
    throw InputError(error.what());
  }
}

std::optional<Case> try_problem_of(const Choice& choice) {
  try {
    return problem_of(choice);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<FormulaFailure> formula_failure_of(const Choice& choice) {
  if (choice.op().is_stock) return std::nullopt;
  try {
    const Case problem = without_outputs(choice);
    const Node& node = problem.graph.nodes[0];
    std::vector<OutputDesc> values;
    for (const TensorSpec& input : problem.inputs) values.push_back({input.desc});
    formula::TracedCall admitted(choice.op(), input_descs(node, values), node.attrs);
    try {
      admitted.outputs();
    } catch (const FormulaError& error) {
      return formula_failure(problem, error.what(), true);
    } catch (const InvalidProblem& error) {
      return formula_failure(problem, error.what(), false);
    }
    return std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::string describe(const Operator& op, const FormulaFailure& failure) {
  return fmt::format(
      "the shapes and conditions of {} allow the call ({}), but its formula cannot compute it: {}. Fix the "
      "formula, or rule out such calls with `require` or `assume`",
      op.name, failure.problem, failure.reason);
}

bool infer_again(Case& problem) {
  try {
    infer_outputs(problem);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

std::optional<Attributes> names_at(const Case& problem, const Node& node) {
  try {
    return bind_axes(*node.op, input_descs(node, problem.inference.values), node.attrs);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

int count_broken(const Choice& choice, const std::vector<Condition>& conditions) {
  return static_cast<int>(std::ranges::count_if(conditions, [&](const Condition& condition) {
    try {
      return evaluate_constant(choice.op(), condition.holds, choice.names) == AttrValue(false);
    } catch (const std::runtime_error&) {
      return false;
    }
  }));
}

}  // namespace conform
