#include "harness/search/shrink/edit.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "harness/search/shrink/search.h"
#include "harness/suite/in_place.h"
#include "harness/suite/inputs/fill.h"
#include "harness/suite/storage.h"
#include "harness/suite/write_tensor.h"

namespace conform {
namespace {

class Renumbering {
 public:
  explicit Renumbering(Case& problem)
      : problem_(problem), graph_(problem.graph), old_names_(std::exchange(graph_.value_names, {})) {}

  bool run() {
    problem_.inference = {};
    for (const TensorSpec& input : problem_.inputs) define(input.name, {input.desc});
    for (size_t index = 0; index < graph_.nodes.size(); ++index) {
      if (!resolve_inputs(graph_.nodes[index]) || !define_outputs(index)) return false;
    }
    for (const ValueId output : std::exchange(graph_.outputs, {})) {
      const std::optional<ValueId> id = find(output);
      if (id && *id >= problem_.inputs.size() && std::ranges::count(graph_.outputs, *id) == 0)
        graph_.outputs.push_back(*id);
    }
    if (!problem_.is_graph) graph_.outputs = graph_.nodes[0].outputs;
    return !graph_.outputs.empty();
  }

 private:
  ValueId define(const std::string& name, const OutputDesc& desc) {
    graph_.value_names.push_back(name);
    problem_.inference.values.push_back(desc);
    return ids_[name] = graph_.value_names.size() - 1;
  }

  [[nodiscard]] std::optional<ValueId> find(ValueId old_id) const {
    const auto found = ids_.find(old_names_[old_id]);
    return found == ids_.end() ? std::nullopt : std::optional(found->second);
  }

  bool resolve_inputs(Node& node) const {
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      std::optional<ValueId>& input = node.inputs[i];
      if (input) input = find(*input);
      if (!input && !node.op->takes_list() && node.op->inputs[i].arity == Arity::required) return false;
    }
    if (node.op->takes_list()) std::erase(node.inputs, std::nullopt);
    return true;
  }

  // From a refusal on, the outputs are blank.
  std::vector<OutputDesc> infer(size_t index) {
    const Node& node = graph_.nodes[index];
    Inference& inference = problem_.inference;
    try {
      if (!inference.refusal) return node.op->infer(input_descs(node, inference.values), node.attrs);
    } catch (const InvalidProblem& error) {
      inference.refusal = {index, error.what()};
    }
    return std::vector<OutputDesc>(problem_.is_graph ? node.outputs.size() : 1);
  }

  bool define_outputs(size_t index) {
    const std::vector<OutputDesc> outputs = infer(index);
    Node& node = graph_.nodes[index];
    const std::vector<ValueId> old_ids = std::exchange(node.outputs, {});
    for (size_t i = 0; i < outputs.size(); ++i) {
      std::string name = outputs.size() == 1 ? "output" : fmt::format("output {}", i);
      if (problem_.is_graph) {
        name = i < old_ids.size() ? old_names_[old_ids[i]] : fmt::format("{}.{}", node.name, i);
        if (ids_.contains(name)) return false;
      }
      node.outputs.push_back(define(name, outputs[i]));
    }
    return true;
  }

  Case& problem_;
  Graph& graph_;
  std::vector<std::string> old_names_;
  std::map<std::string, ValueId> ids_;
};

// The axes that have a stride, from the innermost in memory.
std::vector<size_t> memory_order(const TensorDesc& desc) {
  std::vector<size_t> axes;
  for (size_t axis = desc.rank(); axis-- > 0;) {
    if (desc.strides[axis] != 0) axes.push_back(axis);
  }
  std::ranges::stable_sort(axes, {},
                           [&](size_t axis) { return std::pair(desc.strides[axis], desc.shape[axis] > 1); });
  return axes;
}

TensorDesc resized(const TensorDesc& desc, const Shape& shape, Keep keep) {
  const bool is_slice =
      keep == Keep::strides && shape <= desc.shape && desc != make_desc(desc.dtype, desc.shape);
  if (is_slice && !is_tiled(desc.layout)) return make_strided_desc(desc.dtype, shape, desc.strides);
  if (is_slice && desc.ld != 0) return make_desc(desc.dtype, shape, desc.layout, desc.ld);
  if (desc.layout == Layout::strided) {
    const std::optional<Shape> gaps = gaps_of(desc);
    return gaps ? with_gaps(desc, shape, *gaps) : make_strided_desc(desc.dtype, shape, desc.strides);
  }
  const int64_t spare_ld = desc.ld - make_desc(desc.dtype, desc.shape, desc.layout).ld;
  const TensorDesc tight = make_desc(desc.dtype, shape, desc.layout);
  return spare_ld == 0 ? tight : make_desc(desc.dtype, shape, desc.layout, tight.ld + spare_ld);
}

void crop_literal(TensorSpec& spec, size_t axis, int64_t extent, Keep keep) {
  const int64_t first = keep == Keep::end ? spec.desc.shape[axis] - extent : 0;
  const TensorReader part(sliced(literal_view(spec), axis, first, extent));
  std::vector<std::byte> bytes(static_cast<size_t>(part.desc().count() * size_of(spec.desc.dtype)));
  if (!bytes.empty()) part.copy_bits(0, part.desc().count(), bytes.data());
  spec.literal = std::make_shared<std::vector<std::byte>>(std::move(bytes));
}

}  // namespace

bool settle(Case& problem) {
  try {
    if (problem.graph.nodes.empty() || !Renumbering(problem).run()) return false;
    size_of(problem);
  } catch (const OutsideContract&) {
    return false;
  } catch (const TooLarge&) {
    return false;
  }
  for (const std::vector<size_t>& members : storages_of(problem)) {
    if (members.size() == 1) problem.inputs[members[0]].storage.clear();
  }
  if (in_place_fault(problem.graph, problem.inference) || find_storage_fault(problem)) return false;
  for (const TensorSpec& input : problem.inputs) {
    const auto fits = [&](const Fill& fill) { return !misfit(fill, input.desc); };
    if (!input.literal &&
        !(fits(input.fill) && std::ranges::all_of(input.overwrites, fits, &Overwrite::fill)))
      return false;
  }
  const auto has_dtype = [&](const TensorSpec& input) { return input.desc.dtype == problem.dtype; };
  if (!problem.inputs.empty() && std::ranges::none_of(problem.inputs, has_dtype))
    problem.dtype = problem.inputs[0].desc.dtype;
  return true;
}

std::vector<ValueId> inputs_of(const Node& node) {
  std::vector<ValueId> inputs;
  for (const std::optional<ValueId>& input : node.inputs) {
    if (input) inputs.push_back(*input);
  }
  return inputs;
}

std::vector<bool> upstream_of(const Graph& graph, const std::vector<ValueId>& values) {
  std::vector<bool> needed(graph.value_names.size());
  for (const ValueId value : values) needed[value] = true;
  for (size_t index = graph.nodes.size(); index-- > 0;) {
    const Node& node = graph.nodes[index];
    if (std::ranges::none_of(node.outputs, [&](ValueId output) { return needed[output]; })) continue;
    for (const ValueId input : inputs_of(node)) needed[input] = true;
  }
  return needed;
}

void prune(Case& problem) {
  Graph& graph = problem.graph;
  const std::vector<bool> needed = upstream_of(graph, graph.outputs);
  std::erase_if(graph.nodes, [&](const Node& node) {
    return std::ranges::none_of(node.outputs, [&](ValueId output) { return needed[output]; });
  });
  std::erase_if(problem.inputs, [&](const TensorSpec& input) {
    return !needed[static_cast<size_t>(std::ranges::find(graph.value_names, input.name) -
                                       graph.value_names.begin())];
  });
}

void set_extent(TensorSpec& spec, size_t axis, int64_t extent, Keep keep) {
  Shape shape = spec.desc.shape;
  const int64_t before = std::exchange(shape[axis], extent);
  if (spec.literal && extent <= before) crop_literal(spec, axis, extent, keep);
  if (spec.literal && extent > before) set_fill(spec, default_fill(spec.desc.dtype));
  for (Overwrite& box : spec.overwrites) {
    // A box at the end of the axis stays there, and any other stays inside.
    const bool is_at_end = box.end[axis] >= before;
    if (is_at_end && box.begin[axis] > 0) box.begin[axis] -= before - extent;
    box.begin[axis] = std::max<int64_t>(std::min(box.begin[axis], extent - 1), 0);
    box.end[axis] = is_at_end ? extent : std::min(box.end[axis], extent);
  }
  spec.desc = resized(spec.desc, shape, keep);
}

void remove_axis(TensorSpec& spec, size_t axis) {
  TensorDesc desc = is_tiled(spec.desc.layout) ? make_desc(spec.desc.dtype, spec.desc.shape) : spec.desc;
  erase_range(desc.shape, axis, axis + 1);
  erase_range(desc.strides, axis, axis + 1);
  spec.desc = make_strided_desc(desc.dtype, desc.shape, desc.strides);
  std::erase_if(spec.overwrites,
                [&](const Overwrite& box) { return box.begin[axis] > 0 || box.end[axis] < 1; });
  for (Overwrite& box : spec.overwrites) {
    erase_range(box.begin, axis, axis + 1);
    erase_range(box.end, axis, axis + 1);
  }
}

std::optional<Shape> gaps_of(const TensorDesc& desc) {
  Shape gaps(desc.rank());
  int64_t span = 1;
  for (const size_t axis : memory_order(desc)) {
    gaps[axis] = desc.strides[axis] - span;
    if (gaps[axis] < 0) return std::nullopt;
    if (__builtin_mul_overflow(desc.strides[axis], std::max<int64_t>(desc.shape[axis], 1), &span))
      return std::nullopt;
  }
  return gaps;
}

TensorDesc with_gaps(const TensorDesc& like, const Shape& shape, const Shape& gaps) {
  Shape strides(shape.size());
  int64_t span = 1;
  for (const size_t axis : memory_order(like)) {
    strides[axis] = checked_add(span, gaps[axis]);
    span = checked_multiply(strides[axis], std::max<int64_t>(shape[axis], 1));
  }
  return make_strided_desc(like.dtype, shape, strides);
}

}  // namespace conform
