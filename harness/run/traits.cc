#include "harness/run/traits.h"

#include <algorithm>

#include "harness/run/input_traits.h"
#include "references/formula/formula.h"
#include "references/formula/node_call.h"
#include "reports/triggers/trait_words.h"

namespace conform {
namespace {

constexpr size_t kLongestListTold = 6;

void add_list_attribute(const std::string& name, const Shape& numbers, TraitList& list) {
  if (numbers.empty()) return;
  const auto [least, most] = std::ranges::minmax(numbers);
  list.add(fmt::format("max({})", name), most);
  if (least == most) return;
  list.add(name, "different from one entry to another");
  if (numbers.size() <= kLongestListTold) list.add(name, to_string(AttrValue(numbers)));
}

void add_attributes(const Node& node, TraitList& list) {
  for (const AttrSpec& spec : node.op->attrs) {
    const AttrValue& value = node.attrs.at(spec.name);
    if (std::holds_alternative<std::monostate>(value)) continue;
    const std::string name = spec.name == kDtypeSubject ? "the attribute " + spec.name : spec.name;
    if (!spec.required && std::holds_alternative<std::monostate>(spec.default_value)) list.add(name, "given");
    if (const std::string* word = std::get_if<std::string>(&value)) {
      list.add(name, '"' + *word + '"');
    } else if (const Shape* numbers = std::get_if<Shape>(&value)) {
      add_list_attribute(name, *numbers, list);
    } else {
      list.add(name, to_string(value));
    }
  }
}

// A requirement such as H % G == 0 says that the quotient means something.
void add_quotients(const Expression& holds, const Attributes& sizes, TraitList& list) {
  for (const Expression& part : holds.parts) add_quotients(part, sizes, list);
  if (holds.kind != Expression::Kind::binary || holds.text != "%") return;
  const auto size_named = [&](const Expression& part) {
    const bool is_bound = part.kind == Expression::Kind::name && sizes.values.contains(part.text);
    return is_bound ? sizes.find<int64_t>(part.text).value_or(0) : 0;
  };
  const int64_t whole = size_named(holds.parts[0]);
  const int64_t divisor = size_named(holds.parts[1]);
  if (whole > 0 && divisor > 0)
    list.add(fmt::format("{} / {}", holds.parts[0].text, holds.parts[1].text), whole / divisor);
}

using NamedSize = std::pair<std::string, int64_t>;

// Kernels confuse axes of one size, and have paths for an axis that is two halves.
void add_relations(std::span<const NamedSize> axes, TraitList& list) {
  for (const auto& [name, size] : axes) {
    for (const auto& [other, other_size] : axes) {
      if (other_size < 2) continue;
      if (size == other_size && name < other) list.add("dimension " + name, "equal to " + other);
      if (size == 2 * other_size) list.add("dimension " + name, "twice " + other);
    }
  }
}

void add_named_axes(const Node& node, const CallDesc& call, TraitList& list) {
  const Attributes sizes = bind_axes(*node.op, call.inputs, node.attrs);
  const std::string& first_shape = node.op->inputs.front().shape_text;
  std::vector<NamedSize> axes;
  for (const auto& [name, size] : sizes.values) {
    if (node.attrs.values.contains(name)) continue;
    if (const int64_t* extent = std::get_if<int64_t>(&size)) {
      list.add("dimension " + name, axes.emplace_back(name, *extent).second);
    } else if (const Shape* extents = std::get_if<Shape>(&size);
               extents && !first_shape.starts_with('*' + name)) {
      list.add(fmt::format("{}the axes *{}", kProductSubject, name), element_count(*extents));
    }
  }
  add_relations(axes, list);
  for (const Condition& requirement : node.op->requirements) add_quotients(requirement.holds, sizes, list);
}

// Those that the operator does not make so.
void add_equal_shapes(const Operator& op, InputDescs inputs, TraitList& list) {
  for (size_t i = 1; i < inputs.size() && !op.takes_list(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const auto is_open = [&](size_t at) {
        return !op.inputs[at].shape || op.inputs[at].shape_text.starts_with('*');
      };
      const bool is_implied = op.inputs[i].shape && op.inputs[i].shape_text == op.inputs[j].shape_text;
      if (inputs[i] && inputs[j] && is_open(i) && is_open(j) && !is_implied &&
          inputs[i]->shape == inputs[j]->shape)
        list.add(op.inputs[i].name, "of the shape of " + op.inputs[j].name);
    }
  }
}

// An attribute `dim` names axes of the first input, as in PyTorch.
void add_working_axes(const Node& node, const Shape& shape, TraitList& list) {
  if (!node.attrs.values.contains("dim")) return;
  Shape axes = node.attrs.find<Shape>("dim").value_or(Shape{});
  if (const std::optional<int64_t> axis = node.attrs.find<int64_t>("dim")) axes = {*axis};
  const int64_t rank = std::ssize(shape);
  if (axes.empty() || std::ranges::min(axes) < -rank || std::ranges::max(axes) >= rank) return;
  Shape along;
  Shape others = shape;
  for (const int64_t given : axes) {
    const size_t axis = resolve_axis(given, shape.size());
    along.push_back(std::exchange(others[axis], 1));
    if (axis + 1 == shape.size()) list.add("dim", "the last axis");
    if (axis == 0) list.add("dim", "the first axis");
  }
  if (along.size() > 1) list.add("dim", "several axes");
  list.add("the length along dim", element_count(along));
  list.add(fmt::format("{}the axes other than dim", kProductSubject), element_count(others));
}

// What the names of its axes do not say.
void add_first_input_sizes(const InputSpec& spec, const TensorDesc& desc, TraitList& list) {
  const auto is_one = [](const AxisPattern& axis) { return axis.kind == AxisPattern::Kind::one; };
  const bool has_fixed_rank = spec.shape && std::ranges::all_of(*spec.shape, is_one);
  if (!has_fixed_rank) list.add("the rank of " + spec.name, std::ssize(desc.shape));
  if (desc.shape.empty()) return;
  const int64_t last = desc.shape.back();
  if (!spec.shape || !is_one(spec.shape->back())) list.add("the last axis of " + spec.name, last);
  if (!has_fixed_rank || desc.rank() > 2)
    list.add("the number of rows of " + spec.name,
             element_count(std::span(desc.shape).first(desc.rank() - 1)));
  if (!is_packed(desc.dtype) && desc.count() > 0)
    list.add(fmt::format("{}a row of {}", kBytesSubject, spec.name), last * size_of(desc.dtype));
}

// Precondition: the call is valid.
void add_sizes(const Case& problem, TraitList& list) {
  const Node& node = problem.graph.nodes.front();
  const NodeCall call(node, problem.inference, problem.inputs.size());
  if (const Diagnostics* own = node.op->diagnostics; own != nullptr && own->traits != nullptr) {
    for (const Trait& trait : own->traits(call.desc())) list.add(trait.subject, trait.value);
  }
  add_named_axes(node, call.desc(), list);
  add_equal_shapes(*node.op, call.desc().inputs, list);
  if (const TensorDesc* first = call.desc().inputs.front()) {
    add_working_axes(node, first->shape, list);
    add_first_input_sizes(node.op->inputs.front(), *first, list);
  }
  const TensorDesc& output = problem.inference.values[node.outputs.front()].desc;
  list.add(kOutputSizeSubject, output.count());
}

void add_call(const Case& problem, TraitList& list) {
  const Node& node = problem.graph.nodes.front();
  if (!problem.inference.refusal) add_sizes(problem, list);
  add_attributes(node, list);
  for (size_t i = 0; i < node.inputs.size() && !node.op->takes_list(); ++i) {
    if (node.inputs[i] && node.op->inputs[i].arity == Arity::optional)
      list.add(node.op->input_name(i), "given");
  }
}

// Its attributes that are not the defaults, and what its inputs are.
void add_graph_node(const Node& node, const Graph& graph, TraitList& list) {
  const std::string subject = "a " + node.op->name + " node";
  list.add(node.op->name, "in the graph");
  for (const AttrSpec& spec : node.op->attrs) {
    const AttrValue& value = node.attrs.at(spec.name);
    const Shape* numbers = std::get_if<Shape>(&value);
    if (value != spec.default_value && (numbers == nullptr || numbers->size() <= kLongestListTold))
      list.add(subject, fmt::format("given {}={}", spec.name, to_string(value)));
  }
  std::vector<ValueId> made;
  for (const std::optional<ValueId>& input : node.inputs) {
    if (!input) continue;
    const auto maker = std::ranges::find_if(
        graph.nodes, [&](const Node& other) { return std::ranges::count(other.outputs, *input) > 0; });
    if (maker == graph.nodes.end()) continue;
    list.add(subject, "fed by " + maker->op->name);
    if (std::ranges::count(made, *input) > 0) list.add(subject, "fed one value twice");
    if (std::ranges::count(graph.outputs, *input) > 0) list.add("an intermediate", "also an output");
    made.push_back(*input);
  }
  if (node.op->takes_list() && !std::ranges::is_sorted(made)) list.add(subject, "fed out of order");
}

void add_earlier_call(const Case& problem, const Case& earlier, TraitList& list) {
  list.add("the call", "made after a similar one");
  for (const TensorSpec& input : problem.inputs) {
    const auto before = std::ranges::find(earlier.inputs, input.name, &TensorSpec::name);
    if (before == earlier.inputs.end() || before->desc == input.desc) continue;
    const bool is_reshaped = before->desc.shape != input.desc.shape;
    const bool is_retyped = before->desc.dtype != input.desc.dtype;
    list.add("the call", fmt::format("made after one with {}", is_reshaped  ? "other shapes"
                                                               : is_retyped ? "other dtypes"
                                                                            : "other strides"));
  }
  if (!std::ranges::equal(problem.graph.nodes, earlier.graph.nodes,
                          [](const Node& a, const Node& b) { return a.attrs.values == b.attrs.values; }))
    list.add("the call", "made after one with other attributes");
}

}  // namespace

std::vector<CaseTrait> traits_of(const Case& problem) {
  TraitList list;
  list.add(kDtypeSubject, name_of(problem.dtype));
  if (!problem.is_graph) add_call(problem, list);
  for (const Node& node : problem.graph.nodes) {
    if (problem.is_graph) add_graph_node(node, problem.graph, list);
    if (!node.in_place.empty()) list.add("the call", "in place");
  }
  add_input_traits(problem, list);
  if (problem.after) add_earlier_call(problem, *problem.after, list);
  const auto is_empty = [&](ValueId output) { return problem.inference.values[output].desc.count() == 0; };
  if (!problem.inference.refusal && std::ranges::all_of(problem.graph.outputs, is_empty))
    list.add(kOutputSubject, kEmptyValue);
  return std::move(list.traits);
}

}  // namespace conform
