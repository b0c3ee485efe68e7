#include "device_impls/kernels/engine/execute.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "device_impls/kernels/common/moves.h"
#include "device_impls/kernels/engine/fusion.h"
#include "device_impls/kernels/engine/layouts.h"
#include "device_impls/kernels/engine/operator.h"

namespace conform::kernels {
namespace {

// What an edge carries. For a piece of an eliminated split, `tensor` is the split's input.
struct Value {
  struct Window {
    size_t axis;
    int64_t start;
    int64_t length;
  };
  Tensor tensor;
  std::optional<Window> window;
};

using Values = std::vector<const Value*>;  // nullptr for an absent input.

// A node's inputs in the form that its operator reads.
class ReadableInputs {
 public:
  ReadableInputs(const Operator& op, const Values& values, Stream& stream) {
    for (const Value* value : values) {
      pointers_.push_back(value == nullptr ? nullptr : &tensors_.emplace_back(readable(op, *value, stream)));
    }
  }

  [[nodiscard]] const std::vector<const Tensor*>& pointers() const { return pointers_; }

 private:
  Tensor readable(const Operator& op, const Value& value, Stream& stream) {
    const Tensor& source = value.tensor;
    const bool direct =
        !is_tiled(source.layout) || (op.reads_tiled_matrices && source.rank() == 2 && !value.window);
    Tensor tensor = direct ? source : untiled(source, stream);
    if (!value.window) return tensor;
    return narrowed(std::move(tensor), value.window->axis, value.window->start, value.window->length);
  }

  // Each source is copied once, however many of its pieces the node reads.
  Tensor untiled(const Tensor& source, Stream& stream) {
    for (const auto& [data, plain] : untiled_) {
      if (data == source.data && plain.shape == source.shape && plain.dtype == source.dtype) return plain;
    }
    Tensor plain = stream.scratch_tensor({source.dtype, source.shape});
    copy(stream, plain, source);
    untiled_.emplace_back(source.data, plain);
    return plain;
  }

  std::deque<Tensor> tensors_;
  std::vector<const Tensor*> pointers_;
  std::vector<std::pair<void*, Tensor>> untiled_;
};

OutputTypes infer(const ConformNode& node, const Values& inputs) {
  const Operator& op = find_operator(node.op);
  const auto check_dtype = [&](const TensorType& type) {
    if (is_basic(type.dtype) || op.takes_any_dtype) return;
    unsupported(std::string("there is no kernel for ") + node.op + " in this dtype");
  };
  std::vector<const Tensor*> tensors;
  for (const Value* value : inputs) {
    tensors.push_back(value == nullptr ? nullptr : &value->tensor);
    if (value != nullptr) check_dtype(value->tensor);
  }
  OutputTypes types = op.infer({node, std::move(tensors)});
  for (const TensorType& type : types) {
    check_dtype(type);
    // Refuses sizes that overflow, so that nothing later has to check.
    checked_product(physical_size(type), bytes_of(type.dtype));
  }
  return types;
}

void launch_node(const ConformNode& node, const Values& inputs, const Outputs& outputs, Stream& stream) {
  if (std::ranges::all_of(outputs, [](const Tensor& output) { return element_count(output.shape) == 0; })) {
    stream.record_empty_launch();
    return;
  }
  const Operator& op = find_operator(node.op);
  const ReadableInputs readable(op, inputs, stream);
  op.run({node, readable.pointers()}, outputs, stream);
}

class GraphRun {
 public:
  GraphRun(const ConformGraph& graph, Stream& stream)
      : graph_(&graph), stream_(&stream), values_(graph.num_values) {
    for (size_t index = 0; index < graph.num_inputs; ++index)
      values_[index].tensor = from_abi(*graph.inputs[index]);
  }

  // Gives every value its type, and none of them memory.
  void validate() {
    for (const ConformNode* node : std::span(graph_->nodes, graph_->num_nodes)) {
      try {
        const OutputTypes types = infer(*node, inputs_of(*node));
        if (types.size() != node->num_outputs) {
          invalid("the operator has " + std::to_string(types.size()) + " outputs, not " +
                  std::to_string(node->num_outputs));
        }
        for (size_t index = 0; index < types.size(); ++index) output_of(*node, index).tensor = {types[index]};
      } catch (const Refusal& refusal) {
        throw Refusal(refusal.status(), std::string("node ") + node->name + ": " + refusal.what());
      }
    }
  }

  void run(bool fuse) {
    std::vector<bool> cancelled(graph_->num_nodes);
    for (size_t index = 0; index < graph_->num_nodes; ++index) {
      const ConformNode& node = *graph_->nodes[index];
      if (cancelled[index]) continue;
      if (fuse && std::string_view(node.op) == "split" && eliminate_split(node, cancelled)) continue;
      stream_->start_node(index);
      Outputs outputs;
      for (size_t output = 0; output < node.num_outputs; ++output) outputs.push_back(allocate(node, output));
      launch_node(node, inputs_of(node), outputs, *stream_);
    }
  }

 private:
  [[nodiscard]] Values inputs_of(const ConformNode& node) const {
    Values inputs;
    for (const int32_t value : std::span(node.inputs, node.num_inputs)) {
      inputs.push_back(value < 0 ? nullptr : &values_[value]);
    }
    return inputs;
  }

  Value& output_of(const ConformNode& node, size_t index) { return values_[node.outputs[index]]; }

  const Tensor& allocate(const ConformNode& node, size_t index) {
    Tensor& tensor = output_of(node, index).tensor;
    const std::optional<size_t> output = graph_output_index(*graph_, node.outputs[index]);
    tensor = output ? stream_->output(*output, tensor) : stream_->scratch_tensor(tensor);
    return tensor;
  }

  // A split never reads a window, since a piece that goes to a split keeps the split that made it.
  bool eliminate_split(const ConformNode& split, std::vector<bool>& cancelled) {
    const Tensor& source = values_[split.inputs[0]].tensor;
    const size_t axis = axis_of(split, source.rank());
    Shape lengths;
    for (size_t piece = 0; piece < split.num_outputs; ++piece) {
      lengths.push_back(output_of(split, piece).tensor.shape[axis]);
    }
    const SplitPlan plan = plan_split(*graph_, split, source, lengths);
    if (!plan.eliminated) return false;
    int64_t start = 0;
    for (size_t piece = 0; piece < split.num_outputs; ++piece) {
      output_of(split, piece) = {source, Value::Window{axis, start, lengths[piece]}};
      start += lengths[piece];
    }
    if (plan.cancelled_cat) {
      cancelled[*plan.cancelled_cat] = true;
      output_of(*graph_->nodes[*plan.cancelled_cat], 0).tensor = source;
    }
    return true;
  }

  const ConformGraph* graph_;
  Stream* stream_;
  std::vector<Value> values_;
};

}  // namespace

void run_operator(const ConformNode& node, const ConformTensor* const* inputs, Stream& stream) {
  std::deque<Value> values;
  Values pointers;
  for (const ConformTensor* input : std::span(inputs, node.num_inputs)) {
    pointers.push_back(input == nullptr ? nullptr : &values.emplace_back(Value{from_abi(*input)}));
  }
  Outputs outputs;
  for (const TensorType& type : infer(node, pointers)) outputs.push_back(stream.output(outputs.size(), type));
  launch_node(node, pointers, outputs, stream);
}

void run_graph(const ConformGraph& graph, bool fuse, Stream& stream) {
  GraphRun run(graph, stream);
  run.validate();
  run.run(fuse);
}

}  // namespace conform::kernels
