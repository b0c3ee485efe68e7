// What shrinking takes from an operator's definition: its axis names, and its inputs' `fill` and `range`.
#include <algorithm>

#include "harness/search/shrink/edit.h"
#include "harness/search/shrink/passes.h"
#include "harness/suite/derive/choice.h"
#include "harness/suite/write_tensor.h"
#include "references/formula/formula.h"

namespace conform {
namespace {

// Whether an input of the larger case had the values that its definition declares.
struct DeclaredValues {
  bool has_declared_fill = false;
  bool is_in_range = true;
};

DeclaredValues declared_values_in(const Case& problem, const Node& like, size_t position,
                                  const InputSpec& input) {
  const std::vector<Node>& nodes = problem.graph.nodes;
  auto node = std::ranges::find(nodes, like.name, &Node::name);
  if (node == nodes.end()) node = std::ranges::find(nodes, like.op, &Node::op);
  if (node == nodes.end() || node->op != like.op || position >= node->inputs.size()) return {};
  const std::optional<ValueId> value = node->inputs[position];
  const std::optional<Attributes> names = names_at(problem, *node);
  if (!value || *value >= problem.inputs.size() || !names) return {};
  const TensorSpec& tensor = problem.inputs[*value];
  DeclaredValues found{.is_in_range = is_in_range(*like.op, input, *names, tensor)};
  if (input.fill.empty() || tensor.literal) return found;
  TensorSpec declared = tensor;
  set_declared_fill(*like.op, input, *names, declared);
  found.has_declared_fill = yaml_tensor(declared, problem.dtype) == yaml_tensor(tensor, problem.dtype);
  return found;
}

bool keep_at_node(const Case& before, const Node& node, Case& candidate) {
  const Operator& op = *node.op;
  const std::optional<Attributes> names = names_at(candidate, node);
  for (size_t position = 0; names && position < node.inputs.size(); ++position) {
    const InputSpec& input = op.inputs[op.takes_list() ? 0 : position];
    const std::optional<ValueId> value = node.inputs[position];
    if (!declares_values(input) || !value || *value >= candidate.inputs.size()) continue;
    TensorSpec& tensor = candidate.inputs[*value];
    const DeclaredValues was = declared_values_in(before, node, position, input);
    const bool has_left_range = was.is_in_range && !is_in_range(op, input, *names, tensor);
    if (was.has_declared_fill || (has_left_range && !tensor.literal)) {
      set_declared_fill(op, input, *names, tensor);
    } else if (has_left_range) {
      return false;
    }
  }
  return true;
}

// Moves each extent that its word of the pattern had under the old names. One that broadcast stays.
void follow_names(const Operator& op, const InputSpec& input, const Attributes& from, const Attributes& to,
                  TensorSpec& tensor) {
  const std::vector<AxisPattern>& words = pattern_of(input);
  size_t end = tensor.desc.rank();
  for (size_t word = words.size(); word-- > 0;) {
    const size_t count =
        words[word].kind == AxisPattern::Kind::many ? tensor.desc.rank() + 1 - words.size() : 1;
    const auto extents_under = [&](const Attributes& names) {
      if (words[word].extent.text == "_") return Shape();
      const AttrValue value = evaluate_constant(op, words[word].extent, names);
      if (const auto* whole = std::get_if<int64_t>(&value)) return Shape{*whole};
      return std::holds_alternative<Shape>(value) ? std::get<Shape>(value) : Shape();
    };
    const Shape old_extents = extents_under(from);
    const Shape new_extents = extents_under(to);
    for (size_t i = 1; i <= std::min({count, old_extents.size(), new_extents.size()}); ++i) {
      const int64_t extent = new_extents[new_extents.size() - i];
      if (tensor.desc.shape[end - i] == old_extents[old_extents.size() - i] && extent >= 0)
        set_extent(tensor, end - i, extent, Keep::start);
    }
    end -= count;
  }
}

// An axis, an entry of a *name, or an attribute. Null if the names have no such number.
int64_t* number_in(Attributes& names, const std::string& name, size_t entry) {
  AttrValue& value = names.values[name];
  auto* list = std::get_if<Shape>(&value);
  if (list != nullptr) return entry < list->size() ? &(*list)[entry] : nullptr;
  return entry == 0 ? std::get_if<int64_t>(&value) : nullptr;
}

Attributes names_of_best(const Search& search) {
  return names_at(search.best(), search.best().graph.nodes[0]).value_or(Attributes{});
}

bool attempt_number(Search& search, const std::string& name, size_t entry, int64_t number) {
  const Attributes from = names_of_best(search);
  Attributes to = from;
  int64_t* place = number_in(to, name, entry);
  if (place == nullptr) return false;
  *place = number;
  Case candidate = search.best();
  Node& node = candidate.graph.nodes[0];
  if (node.attrs.values.contains(name)) node.attrs.values[name] = to.at(name);
  try {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (const std::optional<ValueId> value = node.inputs[i])
        follow_names(*node.op, node.op->inputs[node.op->takes_list() ? 0 : i], from, to,
                     candidate.inputs[*value]);
    }
  } catch (const std::runtime_error&) {
    return false;
  }
  return search.attempt(std::move(candidate));
}

}  // namespace

bool keep_declared_values(const Case& before, Case& candidate) {
  if (candidate.inference.refusal) return true;
  try {
    return std::ranges::all_of(candidate.graph.nodes, [&](const Node& node) {
      return std::ranges::none_of(node.op->inputs, declares_values) || keep_at_node(before, node, candidate);
    });
  } catch (const std::runtime_error&) {
    return false;
  }
}

void shrink_named_axes(Search& search) {
  if (search.best().is_graph || search.best().inference.refusal) return;
  Attributes start = names_of_best(search);
  for (const auto& named : start.values) {
    const std::string& name = named.first;
    for (size_t entry = 0; number_in(start, name, entry) != nullptr; ++entry) {
      const auto current = [&] {
        Attributes names = names_of_best(search);
        const int64_t* number = number_in(names, name, entry);
        return number != nullptr ? *number : 0;
      };
      // A name that only broadcasting inputs have may come out as it was.
      const auto attempt = [&](int64_t number) {
        return attempt_number(search, name, entry, number) && current() <= number;
      };
      if (current() > 1) lower(1, current, attempt);
    }
  }
}

}  // namespace conform
