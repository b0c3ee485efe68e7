#include "device_impls/audit/core/execute.h"

#include <array>
#include <map>

#include "device_impls/audit/fusion/plain.h"

namespace conform::audit {
namespace {

// In the order of DType.
constexpr std::array<DLDataType, 7> kTypes = {{{kDLFloat, 16, 1},
                                               {kDLBfloat, 16, 1},
                                               {kDLFloat, 32, 1},
                                               {kDLInt, 8, 1},
                                               {kDLUInt, 8, 1},
                                               {kDLInt, 32, 1},
                                               {CONFORM_DL_BOOL, 8, 1}}};

constexpr Entry kWideGraph{"matmul/wide_intermediates", kCorrect,
                           "A 16-bit graph with a matmul is fused whole, and rounds only its outputs."};

const std::vector<Family>& families() {
  static const std::vector<Family> all = {weight_norm_family(), pixel_shuffle_family(), split_family(),
                                          cat_family(),         matmul_family(),        attention_family(),
                                          int8_gemm_family(),   packing_family(),       reshaping_family(),
                                          elementwise_family(), softmax_family()};
  return all;
}

std::vector<Tensor> run_call(Call& call) {
  for (const Family& family : families()) {
    if (std::ranges::count(family.operators, call.op()) > 0) return family.run(call);
  }
  throw Unsupported{"the audit has no implementation of this operator"};
}

Tensor from_abi(const ConformTensor& given) {
  const DLTensor& dl = given.dl;
  const auto* type = std::ranges::find_if(kTypes, [&](const DLDataType& known) {
    return known.code == dl.dtype.code && known.bits == dl.dtype.bits;
  });
  return {.dtype = static_cast<DType>(type - kTypes.begin()),
          .shape = Shape(dl.shape, dl.shape + dl.ndim),
          .strides = dl.strides != nullptr ? Shape(dl.strides, dl.strides + dl.ndim) : Shape(),
          .layout = given.layout,
          .ld = given.ld,
          .data = static_cast<std::byte*>(conform_data(&given)),
          .base = static_cast<std::byte*>(dl.data),
          .memory = {static_cast<std::byte*>(given.allocation), given.allocation_bytes}};
}

Tensor converted(const Tensor& tensor, DType dtype) {
  return tensor_of(dtype, tensor.shape, encode_all(dtype, load_floats(tensor)));
}

class GraphRunner {
 public:
  GraphRunner(const ConformGraph& graph, const ConformHost& host, Session& session)
      : graph_(graph), host_(host), session_(session), values_(graph.num_values) {
    for (size_t i = 0; i < graph.num_inputs; ++i) values_[i] = from_abi(*graph.inputs[i]);
  }

  std::vector<Tensor> run() {
    const std::optional<DType> narrow = widen_inputs();
    keeps_outputs_private_ = narrow.has_value();
    for (size_t index = 0; index < graph_.num_nodes; ++index) run_node(index);
    std::vector<Tensor> outputs;
    for (size_t index = 0; index < graph_.num_outputs; ++index) {
      Tensor output = values_[graph_.outputs[index]];
      if (narrow) {
        const Tensor result = output.dtype == DType::f32 ? converted(output, *narrow) : output;
        output = host_output(host_, index, describe(result.dtype, result.shape));
        store(output, load_bits(result));
      }
      outputs.push_back(output);
    }
    return outputs;
  }

 private:
  [[nodiscard]] bool has(std::string_view op) const {
    return std::any_of(graph_.nodes, graph_.nodes + graph_.num_nodes,
                       [&](auto* node) { return node->op == op; });
  }

  // The dtype of the float inputs, if kWideGraph is selected and has replaced them with f32 copies.
  std::optional<DType> widen_inputs() {
    if (!has("matmul") || has("int8_gemm") || has("reorder")) return std::nullopt;
    const std::span inputs = std::span(values_).first(graph_.num_inputs);
    const DType dtype = inputs.front().dtype;
    const auto fits = [&](const Tensor& input) { return input.dtype == dtype || !is_float(input.dtype); };
    if (!is_16_bit(dtype) || !std::ranges::all_of(inputs, fits) || !session_.reach(kWideGraph.name))
      return std::nullopt;
    for (Tensor& input : inputs) {
      if (input.dtype == dtype) input = converted(input, DType::f32);
    }
    return dtype;
  }

  [[nodiscard]] std::optional<size_t> output_index(int32_t value) const {
    const size_t index =
        std::find(graph_.outputs, graph_.outputs + graph_.num_outputs, value) - graph_.outputs;
    return index < graph_.num_outputs ? std::optional(index) : std::nullopt;
  }

  void run_node(size_t index) {
    const ConformNode& node = *graph_.nodes[index];
    if (cancelled_.contains(index)) return assign(node, {cancelled_.at(index)});
    Call call{.node = node, .session = session_, .allocate = [&](size_t output, const Tensor& description) {
                const auto place =
                    output < node.num_outputs ? output_index(node.outputs[output]) : std::nullopt;
                return place && !keeps_outputs_private_ ? host_output(host_, *place, description)
                                                        : allocated(description);
              }};
    for (const int32_t value : std::span(node.inputs, node.num_inputs))
      call.inputs.push_back(value < 0 ? std::nullopt : std::optional(values_[value]));
    if (call.op() == "split" && fuse(call)) return;
    host_.launched(&host_, index);
    assign(node, run_call(call));
  }

  void assign(const ConformNode& node, const std::vector<Tensor>& results) {
    if (results.size() != node.num_outputs) throw Invalid("a node has another number of outputs");
    for (size_t i = 0; i < results.size(); ++i) values_[node.outputs[i]] = results[i];
  }

  [[nodiscard]] std::vector<fusion::Consumer> consumers_of(std::span<const int32_t> pieces) const {
    std::vector<fusion::Consumer> consumers;
    for (size_t index = 0; index < graph_.num_nodes; ++index) {
      const ConformNode& node = *graph_.nodes[index];
      fusion::Consumer use{.node = index, .op = node.op};
      for (const int32_t value : std::span(node.inputs, node.num_inputs)) {
        const auto found = std::ranges::find(pieces, value);
        use.pieces.push_back(found == pieces.end() ? -1 : found - pieces.begin());
      }
      if (std::ranges::count(use.pieces, -1) == std::ssize(use.pieces)) continue;
      if (use.op == "cat") use.dim = conform_attr(&node, "dim")->integer;
      use.makes_graph_output = output_index(node.outputs[0]).has_value();
      consumers.push_back(use);
    }
    return consumers;
  }

  // Says whether the split was eliminated.
  bool fuse(Call& call) {
    const std::span pieces(call.node.outputs, call.node.num_outputs);
    fusion::Fusion problem{split_cat::read_split(call), consumers_of(pieces)};
    if (call.skipped_a_check || problem.outputs.size() != pieces.size()) return false;
    for (const int32_t piece : pieces) problem.is_graph_output.push_back(output_index(piece).has_value());
    const fusion::Plan plan = fusion::plan_split(problem, session_);
    if (plan.pieces.empty()) return false;
    assign(call.node, plan.pieces);
    if (plan.cancelled_cat) cancelled_[*plan.cancelled_cat] = plan.whole;
    return true;
  }

  const ConformGraph& graph_;
  const ConformHost& host_;
  Session& session_;
  std::vector<Tensor> values_;
  std::map<size_t, Tensor> cancelled_;  // What stands for each cancelled cat's result.
  bool keeps_outputs_private_ = false;
};

}  // namespace

std::vector<Entry> catalogue() {
  std::vector<Entry> entries = fusion::entries();
  entries.push_back(kWideGraph);
  for (const Family& family : families())
    entries.insert(entries.end(), family.entries.begin(), family.entries.end());
  return entries;
}

Tensor host_output(const ConformHost& host, size_t index, const Tensor& description) {
  const bool is_smallest = description.ld == smallest_ld(description.layout, description.shape);
  const ConformTensor* output =
      host.output(&host, index, kTypes.at(static_cast<size_t>(description.dtype)),
                  static_cast<int32_t>(description.rank()), description.shape.data(),
                  std::string(description.layout).c_str(), is_smallest ? 0 : description.ld);
  if (output == nullptr) throw std::runtime_error("an output was denied");
  return from_abi(*output);
}

std::vector<Tensor> run_operator(const ConformNode& node, const ConformTensor* const* inputs,
                                 const ConformHost& host, Session& session) {
  Call call{.node = node, .session = session, .allocate = [&](size_t index, const Tensor& description) {
              return host_output(host, index, description);
            }};
  for (const ConformTensor* input : std::span(inputs, node.num_inputs))
    call.inputs.push_back(input != nullptr ? std::optional(from_abi(*input)) : std::nullopt);
  return run_call(call);
}

std::vector<Tensor> run_graph(const ConformGraph& graph, const ConformHost& host, Session& session) {
  return GraphRunner(graph, host, session).run();
}

}  // namespace conform::audit
