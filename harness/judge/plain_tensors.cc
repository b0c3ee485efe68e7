// The entries of judge.h that take plain tensors.
#include <algorithm>
#include <stdexcept>

#include "harness/judge/judge.h"

namespace conform {
namespace {

Attributes with_defaults(const Operator& op, Attributes attrs) {
  for (const auto& [name, value] : attrs.values) {
    require<std::invalid_argument>(std::ranges::count(op.attrs, name, &AttrSpec::name) > 0,
                                   "{} has no attribute '{}'", signature_of(op), name);
  }
  for (const AttrSpec& spec : op.attrs) {
    const bool was_left_out = attrs.values.emplace(spec.name, spec.default_value).second;
    require<std::invalid_argument>(!was_left_out || !spec.required, "{} needs the attribute '{}'",
                                   signature_of(op), spec.name);
  }
  return attrs;
}

std::vector<TensorDesc> descs_of(const std::vector<TensorView>& tensors) {
  std::vector<TensorDesc> descs(tensors.size());
  std::ranges::transform(tensors, descs.begin(), &TensorView::desc);
  return descs;
}

Judgement judge_inferred(const Graph& graph, const Inference& inference,
                         const std::vector<TensorView>& inputs, const std::vector<TensorView>& outputs,
                         const ToleranceTable& tolerances, const JudgeOptions& options) {
  const Problem problem{graph, inference, std::vector<StagedTensor>(inputs.begin(), inputs.end()),
                        tolerances};
  const std::vector<Outputs> kernels = {{.tensors = outputs}};
  return judge(problem, kernels, options).front();
}

}  // namespace

Judgement judge(const Operator& op, const Attributes& attrs,
                const std::vector<std::optional<TensorView>>& inputs, const std::vector<TensorView>& outputs,
                const ToleranceTable& tolerances, const JudgeOptions& options) {
  const size_t count = op.takes_list() ? inputs.size() : op.inputs.size();
  require<std::invalid_argument>(inputs.size() <= count, "{} inputs are too many for {}", inputs.size(),
                                 signature_of(op));
  Graph graph;
  graph.nodes.push_back({.name = op.name, .op = &op, .attrs = with_defaults(op, attrs)});
  std::vector<TensorView> present;
  for (size_t i = 0; i < count; ++i) {
    const bool is_given = i < inputs.size() && inputs[i];
    require<std::invalid_argument>(is_given || (!op.takes_list() && op.inputs[i].arity == Arity::optional),
                                   "the input '{}' of {} is missing", op.input_name(i), signature_of(op));
    graph.nodes[0].inputs.push_back(is_given ? std::optional(present.size()) : std::nullopt);
    if (!is_given) continue;
    present.push_back(*inputs[i]);
    graph.value_names.push_back(op.input_name(i) + (op.takes_list() ? fmt::format("[{}]", i) : ""));
  }
  const Inference inference = name_outputs(graph, descs_of(present));
  return judge_inferred(graph, inference, present, outputs, tolerances, options);
}

Judgement judge(const Graph& graph, const std::vector<TensorView>& inputs,
                const std::vector<TensorView>& outputs, const ToleranceTable& tolerances,
                const JudgeOptions& options) {
  size_t expected = graph.value_names.size();
  for (const Node& node : graph.nodes) expected -= node.outputs.size();
  require<std::invalid_argument>(inputs.size() == expected, "the graph's number of inputs is {}, not {}",
                                 expected, inputs.size());
  return judge_inferred(graph, infer_graph(graph, descs_of(inputs)), inputs, outputs, tolerances, options);
}

}  // namespace conform
