#include "harness/backends/make_call.h"

#include <algorithm>

#include "harness/suite/additions.h"
#include "harness/suite/in_place.h"

namespace conform {
namespace {

// Room before the first allocation, so that a long underrun is seen in the guards and is not a crash.
constexpr int64_t kFirstPosition = int64_t{1} << 20;
// The limits leave room for a wrong shape to be reported as one, and for any reasonable workspace.
constexpr int64_t kSpareOutputBytes = int64_t{256} << 20;
constexpr int64_t kSpareScratchBytes = int64_t{2} << 30;

size_t values_returned(const Operator& op) {
  const bool is_tuple = !op.formula.empty() && op.formula.back().value.kind == Expression::Kind::tuple;
  return is_tuple ? op.formula.back().value.parts.size() : 1;
}

CallNode call_node(const Node& node, bool as_graph, bool is_valid) {
  CallNode result{.name = node.name, .op = node.op->name, .takes_list = node.op->takes_list()};
  const std::vector<size_t> shown = shown_inputs(node);
  for (const size_t i : shown) {
    const std::optional<ValueId> input = node.inputs[i];
    result.input_names.emplace_back(node.op->input_name(i));
    result.inputs.push_back(input ? static_cast<int32_t>(*input) : -1);
  }
  if (as_graph) result.outputs.assign(node.outputs.begin(), node.outputs.end());
  for (const AttrSpec* attr : shown_attrs(node)) {
    const AttrValue& value = node.attrs.at(attr->name);
    result.attrs.push_back({attr->name, value, value == attr->default_value});
  }
  // An invalid call has one output in its graph, which must not tell the backend that it is invalid.
  const size_t outputs = is_valid || as_graph ? node.outputs.size() : values_returned(*node.op);
  for (const auto& [output, input] : in_place_pairs(node, outputs)) {
    result.in_place.push_back({output, static_cast<uint64_t>(std::ranges::find(shown, input) - shown.begin()),
                               std::ranges::count(node.op->updates, input) > 0});
  }
  return result;
}

// Scratch has no dtype. The poison of the widest float is NaN in the narrower ones too.
uint32_t scratch_pattern(const Inference& inference) {
  DType widest = DType::f32;
  for (const OutputDesc& value : inference.values) {
    const DType dtype = value.desc.dtype;
    if (is_float(dtype) && size_of(dtype) > size_of(widest)) widest = dtype;
  }
  return poison_pattern(Poison::scratch, widest);
}

void place_inputs(const Task& task, Call& call) {
  for (size_t i = 0; i < std::max(task.inputs.size(), task.room.size()); ++i) {
    int64_t bytes = i < task.room.size() ? task.room[i] : 0;
    if (i < task.inputs.size()) {
      const StagedTensor& input = task.inputs[i];
      const size_t first = first_in_allocation(task.inputs, i);
      call.inputs.push_back(
          {input.desc(), input.offset(), first < i ? call.inputs[first].position : call.free_position});
      // Even an allocation of no bytes has a position of its own, by which the worker tells it apart.
      if (first == i) bytes = std::max({bytes, input.allocation().bytes, int64_t{1}});
    }
    call.free_position += round_up(bytes, kAllocationAlignment);
  }
}

}  // namespace

Call make_call(const Task& task, bool as_graph, int64_t guard_bytes) {
  const Graph& graph = task.graph;
  const Inference& inference = task.inference;
  Call call{.as_graph = as_graph,
            .free_position = kFirstPosition,
            .guard_bytes = guard_bytes,
            .scratch_pattern = scratch_pattern(inference),
            .output_limit = kSpareOutputBytes,
            .scratch_limit = kSpareScratchBytes};
  place_inputs(task, call);
  for (const Node& node : graph.nodes) call.nodes.push_back(call_node(node, as_graph, !inference.refusal));
  for (const auto& [output, input] : in_place_outputs(graph, inference))
    call.in_place.push_back({output, input});
  if (as_graph) {
    call.value_names = graph.value_names;
    call.outputs.assign(graph.outputs.begin(), graph.outputs.end());
  }
  for (const ValueId output : graph.outputs) {
    const TensorDesc& desc = inference.values[output].desc;
    call.output_limit += 2 * storage_count(desc) * size_of(desc.dtype);
  }
  for (const OutputDesc& value : inference.values)
    call.scratch_limit += 8 * value.desc.count() * size_of(value.desc.dtype);
  return call;
}

}  // namespace conform
