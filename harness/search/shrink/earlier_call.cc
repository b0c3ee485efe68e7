#include <algorithm>

#include "harness/search/shrink/edit.h"
#include "harness/search/shrink/passes.h"
#include "harness/suite/write_tensor.h"

namespace conform {
namespace {

const TensorSpec* input_named(const Case& problem, const std::string& name) {
  const auto found = std::ranges::find(problem.inputs, name, &TensorSpec::name);
  return found == problem.inputs.end() ? nullptr : &*found;
}

void follow_input(const TensorSpec& from, const TensorSpec& to, TensorSpec& earlier) {
  if (earlier.literal == from.literal &&
      (from.literal
           ? earlier.desc == from.desc && earlier.offset == from.offset && earlier.storage == from.storage
           : yaml_tensor(earlier, DType::f32) == yaml_tensor(from, DType::f32))) {
    earlier = to;
    return;
  }
  if (earlier.desc.dtype == from.desc.dtype && to.desc.dtype != from.desc.dtype) {
    earlier.desc.dtype = to.desc.dtype;
    set_fill(earlier, default_fill(to.desc.dtype));
  }
  const Shape& shape = from.desc.shape;
  for (size_t axis = 0;
       axis < shape.size() && shape.size() == to.desc.rank() && shape.size() == earlier.desc.rank(); ++axis) {
    if (earlier.desc.shape[axis] == shape[axis] && to.desc.shape[axis] != shape[axis])
      set_extent(earlier, axis, to.desc.shape[axis], Keep::start);
  }
}

void follow_attributes(const Graph& from, const Graph& to, Graph& earlier) {
  for (Node& node : earlier.nodes) {
    const auto old_node = std::ranges::find(from.nodes, node.name, &Node::name);
    const auto new_node = std::ranges::find(to.nodes, node.name, &Node::name);
    if (old_node == from.nodes.end() || new_node == to.nodes.end() || new_node->op != node.op) continue;
    for (auto& [name, value] : node.attrs.values) {
      if (value == old_node->attrs.at(name)) value = new_node->attrs.at(name);
    }
    if (node.in_place == old_node->in_place) node.in_place = new_node->in_place;
  }
}

}  // namespace

void follow_in_earlier_call(const Case& before, Case& candidate) {
  if (!candidate.after) return;
  Case earlier = *candidate.after;
  std::erase_if(earlier.inputs, [&](const TensorSpec& input) {
    return input_named(before, input.name) != nullptr && input_named(candidate, input.name) == nullptr;
  });
  try {
    for (TensorSpec& input : earlier.inputs) {
      if (const TensorSpec* from = input_named(before, input.name))
        follow_input(*from, *input_named(candidate, input.name), input);
    }
  } catch (const std::runtime_error&) {
    return;
  }
  follow_attributes(before.graph, candidate.graph, earlier.graph);
  if (settle(earlier) && !earlier.inference.refusal && keep_declared_values(*candidate.after, earlier))
    candidate.after = std::make_shared<Case>(std::move(earlier));
}

void shrink_earlier_call(Search& search) {
  search.attempt_edit([](Case& problem) { problem.after.reset(); });
}

}  // namespace conform
