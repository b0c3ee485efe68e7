#include "references/formula/evaluate_graph.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "references/primitives/elements.h"

namespace conform {
namespace {

// An output of a node, held whole for the nodes that read it.
class HeldOutput {
 public:
  explicit HeldOutput(const TensorDesc& desc) : desc_(make_desc(desc.dtype, desc.shape)) {}

  void add_bits(int64_t first, int64_t count, const std::byte* elements) {
    const int64_t size = size_of(desc_.dtype);
    std::memcpy(plane(kElements, desc_.dtype) + first * size, elements, static_cast<size_t>(count * size));
  }

  void add_values(int64_t first, std::span<const double> values, std::span<const double> bounds) {
    add(kElements, first, values);
    add(kErrors, first, bounds);
  }
  void add_typical(int64_t first, std::span<const double> typical) { add(kTypical, first, typical); }

  // A piece of a split need not be copied. Elements that no reader can take in runs are better copied once.
  bool keep(const TensorView& elements) {
    const TensorDesc& desc = elements.desc;
    if (desc.shape != desc_.shape || desc.strides.empty() || desc.strides.back() != 1) return false;
    planes_[kElements] = elements;
    return true;
  }

  [[nodiscard]] Operand operand() const {
    Operand operand{planes_[kElements] ? *planes_[kElements] : NewTensor(desc_).view, planes_[kErrors],
                    planes_[kTypical], desc_.dtype};
    // Exact whole numbers need no rounding, so they are as good as inputs.
    if (operand.error && !is_float(desc_.dtype)) {
      const std::span errors(reinterpret_cast<const double*>(operand.error->data),
                             static_cast<size_t>(desc_.count()));
      if (std::ranges::all_of(errors, [](double error) { return error == 0; }))
        return {primitive::converted(operand.view, desc_.dtype)};
    }
    return operand;
  }

 private:
  enum Plane : uint8_t { kElements, kErrors, kTypical };

  std::byte* plane(Plane which, DType dtype) {
    const std::lock_guard lock(mutex_);
    if (data_[which] == nullptr) {
      const NewTensor made(make_desc(dtype, desc_.shape));
      data_[which] = made.data;
      planes_[which] = made.view;
    }
    return data_[which];
  }

  void add(Plane which, int64_t first, std::span<const double> block) {
    std::ranges::copy(block, reinterpret_cast<double*>(plane(which, DType::f64)) + first);
  }

  TensorDesc desc_;
  std::mutex mutex_;
  std::array<std::optional<TensorView>, 3> planes_;
  std::array<std::byte*, 3> data_{};
};

// Passes a node's outputs on under the graph's numbers, and holds those that later nodes read.
class NodeSink : public OutputSink {
 public:
  struct Output {
    std::optional<size_t> number;
    std::unique_ptr<HeldOutput> held;
  };

  explicit NodeSink(OutputSink& sink) : sink_(sink) {}

  void bits(size_t output, int64_t first, int64_t count, const std::byte* elements) override {
    const auto& [number, held] = outputs[output];
    if (held) held->add_bits(first, count, elements);
    if (number) sink_.bits(*number, first, count, elements);
  }
  void values(size_t output, int64_t first, std::span<const double> values,
              std::span<const double> bounds) override {
    const auto& [number, held] = outputs[output];
    if (held) held->add_values(first, values, bounds);
    if (number) sink_.values(*number, first, values, bounds);
  }
  void rows(size_t output, const OutputRows& where, std::span<const double> values,
            std::span<const double> bounds) override {
    const auto& [number, held] = outputs[output];
    if (held) return OutputSink::rows(output, where, values, bounds);
    if (number) sink_.rows(*number, where, values, bounds);
  }
  void typical_errors(size_t output, int64_t first, std::span<const double> typical) override {
    if (outputs[output].held) outputs[output].held->add_typical(first, typical);
  }
  bool keep(size_t output, const TensorView& elements) override {
    const auto& [number, held] = outputs[output];
    return !number && (!held || held->keep(elements));
  }
  void allow(size_t output, const WholeTensorTests& tests) override {
    if (const auto number = outputs[output].number) sink_.allow(*number, tests);
  }

  std::vector<Output> outputs;

 private:
  OutputSink& sink_;
};

std::vector<const Operand*> answers_for(const Node& node, const std::map<ValueId, Operand>& answers) {
  if (!node.op->reads_returned) return {};
  std::vector<const Operand*> own;
  own.reserve(node.outputs.size());
  for (const ValueId output : node.outputs)
    own.push_back(answers.contains(output) ? &answers.at(output) : nullptr);
  return own;
}

}  // namespace

bool reads_returned(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [](const Node& node) { return node.op->reads_returned; });
}

void evaluate_graph(const Graph& graph, const Inference& inference, std::span<const Operand> inputs,
                    const OperatorPrecision& precision, OutputSink& sink,
                    std::span<const TensorView> returned, const NodeObserver& observe) {
  std::map<ValueId, Operand> answers;
  for (size_t i = 0; i < returned.size(); ++i) answers[graph.outputs[i]] = {returned[i]};
  std::vector<Operand> values(inputs.begin(), inputs.end());  // These three are indexed by ValueId.
  values.resize(graph.value_names.size());
  std::vector<int> reads_left(values.size());
  std::vector<std::optional<size_t>> numbers(values.size());
  for (size_t i = 0; i < graph.outputs.size(); ++i) numbers[graph.outputs[i]] = i;
  for (const Node& node : graph.nodes) {
    for (const std::optional<ValueId>& input : node.inputs) {
      if (input) ++reads_left[*input];
    }
  }
  for (const Node& node : graph.nodes) {
    std::vector<const Operand*> operands;
    operands.reserve(node.inputs.size());
    for (const std::optional<ValueId>& input : node.inputs)
      operands.push_back(input ? &values[*input] : nullptr);
    std::vector<OutputDesc> outputs;
    const std::vector<const Operand*> own_answers = answers_for(node, answers);
    NodeSink node_sink(sink);
    for (const ValueId output : node.outputs) {
      outputs.push_back(inference.values[output]);
      node_sink.outputs.push_back({numbers[output], reads_left[output] > 0
                                                        ? std::make_unique<HeldOutput>(outputs.back().desc)
                                                        : nullptr});
    }
    const PrecisionOf precision_of = [&](DType dtype) { return precision(*node.op, dtype); };
    const Evaluation evaluation{operands, node.attrs, outputs, precision_of, node_sink, own_answers};
    if (std::ranges::any_of(outputs, [](const OutputDesc& output) { return output.desc.count() > 0; })) {
      if (observe) observe(node, evaluation);
      node.op->evaluate(evaluation);
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (const auto& held = node_sink.outputs[i].held) values[node.outputs[i]] = held->operand();
    }
    for (const std::optional<ValueId>& input : node.inputs) {
      if (input && --reads_left[*input] == 0) values[*input] = {};
    }
  }
}

}  // namespace conform
