#include "harness/python/reference.h"

#include <algorithm>

#include "harness/judge/view_sources.h"
#include "harness/suite/read_call.h"
#include "harness/suite/read_definition.h"
#include "harness/suite/stock_operators.h"
#include "harness/system/errors.h"
#include "references/formula/formula.h"
#include "references/tensor/suggest.h"

namespace conform::python {
namespace {

std::shared_ptr<const Operator> stock_operator(const std::string& name) {
  const Operator* op = find_operator(name);
  if (op == nullptr) throw InputError(unknown_name("operator", name, operator_names(nullptr)));
  return {std::shared_ptr<const Operator>(), op};
}

Attributes attributes_of(const std::string& call, const Operator& op) {
  return read_attributes(Field(*parse_yaml(call, "kwargs").at(0)), op);
}

SourceText plain_source(const std::string& text) {
  return {text, "formula", [text](size_t offset) {
            const std::string_view before = std::string_view(text).substr(0, offset);
            return Place{static_cast<int>(std::ranges::count(before, '\n')) + 1,
                         static_cast<int>(before.size() - before.rfind('\n'))};
          }};
}

std::vector<StagedTensor> present(const Inputs& inputs) {
  std::vector<StagedTensor> tensors;
  for (const StagedTensor* input : inputs) {
    if (input != nullptr) tensors.push_back(*input);
  }
  return tensors;
}

}  // namespace

Reference::Reference(const std::string& entry, const std::string& formula, std::vector<SourceLine> origins,
                     const std::string& call) {
  const auto op = std::make_shared<Operator>(*read_definition(
      Field(*parse_yaml(entry, "formula").at(0)), false,
      [](const std::string& name, const Location& /*call*/) { return stock_operator(name); },
      plain_source(formula)));
  op->origins = std::move(origins);
  try {
    check_definition(*op);
  } catch (const FormulaError& error) {
    throw InputError(error.what());
  }
  op_ = op;
  attrs_ = attributes_of(call, *op_);
}

Reference::Reference(const std::string& stock_name, const std::string& call)
    : op_(stock_operator(stock_name)), attrs_(attributes_of(call, *op_)) {}

std::pair<Graph, Inference> Reference::graph_of(const NamedInputs& inputs) const {
  Graph graph{.nodes = {{.name = op_->name, .op = op_.get(), .attrs = attrs_}}};
  std::vector<TensorDesc> descs;
  for (size_t i = 0; i < inputs.tensors.size(); ++i) {
    const StagedTensor* input = inputs.tensors[i];
    graph.nodes[0].inputs.push_back(input != nullptr ? std::optional(descs.size()) : std::nullopt);
    if (input == nullptr) continue;
    descs.push_back(input->desc());
    graph.value_names.push_back(inputs.names.at(i));
  }
  if (!op_->takes_list()) graph.nodes[0].inputs.resize(op_->inputs.size());
  try {
    Inference inference = name_outputs(graph, descs);
    if (inference.refusal) throw InputError(inference.refusal->reason);
    return {std::move(graph), std::move(inference)};
  } catch (const UnusableNode& error) {
    throw InputError(error.what());
  }
}

std::vector<TensorDesc> Reference::infer(const NamedInputs& inputs) const {
  const auto [graph, inference] = graph_of(inputs);
  std::vector<TensorDesc> outputs;
  outputs.reserve(graph.outputs.size());
  for (const ValueId output : graph.outputs) outputs.push_back(inference.values[output].desc);
  return outputs;
}

std::vector<size_t> Reference::view_sources(const NamedInputs& inputs) const {
  const auto [graph, inference] = graph_of(inputs);
  return conform::view_sources(graph, inference);
}

std::vector<Judgement> Reference::judge(const NamedInputs& inputs, const Inputs& warmup,
                                        const std::vector<std::string>& output_names,
                                        const std::vector<Outputs>& kernels, const ToleranceTable& tolerances,
                                        const JudgeOptions& options) const {
  auto [graph, inference] = graph_of(inputs);
  for (size_t i = 0; i < graph.outputs.size(); ++i) graph.value_names[graph.outputs[i]] = output_names.at(i);
  const Problem problem{.graph = graph,
                        .inference = inference,
                        .inputs = present(inputs.tensors),
                        .tolerances = tolerances,
                        .warmup_inputs = present(warmup)};
  if (!kernels.empty()) return conform::judge(problem, kernels, options);
  const Assessment found = assess(problem);
  return {{.status = found.inconclusive || !found.is_finite ? Status::inconclusive : Status::pass}};
}

}  // namespace conform::python
