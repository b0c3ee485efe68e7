#include "harness/judge/view_sources.h"

#include <algorithm>
#include <map>
#include <set>

#include "references/formula/call.h"

namespace conform {
namespace {

// Each tensor of a formula that is known to be a source, with its number.
using Sources = std::map<formula::Tensor, size_t>;

bool is_made_from_inputs(std::vector<formula::Tensor> steps, const Sources& inputs) {
  std::set<formula::Tensor> seen;
  for (size_t i = 0; i < steps.size(); ++i) {
    const formula::Tensor step = steps[i];
    if (inputs.contains(step)) return true;
    for (const formula::Tensor& operand : step->operands) {
      if (seen.insert(operand).second) steps.push_back(operand);
    }
  }
  return false;
}

// Of its first operand. As in PyTorch and NumPy, a join of even one piece is new memory, and so is a choice
// of elements that depends on an input.
bool may_be_view(const primitive::Step& step, const Sources& inputs) {
  if (step.operands.empty() || step.joined_axis) return false;
  return (step.keeps_bits || step.is_cast || step.is_view || step.keeps_order) &&
         !is_made_from_inputs({step.operands.begin() + 1, step.operands.end()}, inputs);
}

formula::Tuple items_of(const formula::Value& value) {
  return value.is_tuple() ? value.tuple() : formula::Tuple{value};
}

// As the formula's last line gives them, before each is rounded to its output's dtype.
formula::Tuple returned_by(formula::TracedCall& call, const Operator& op) {
  formula::Tuple returned;
  call.outputs([&](formula::Tracer& tracer, const Expression& expression) {
    formula::Value value = tracer.plain(expression);
    if (&expression == &op.formula.back().value) returned = items_of(value);
    return value;
  });
  return returned;
}

// `numbers` is by ValueId. An output that is new memory takes its own ValueId, plus 1.
void number_outputs(const Node& node, const Inference& inference, std::vector<size_t>& numbers) {
  formula::TracedCall call(*node.op, input_descs(node, inference.values), node.attrs);
  Sources inputs;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const formula::Value& named = call.names().at(node.op->input_name(i));
    if (const std::optional<ValueId> input = node.inputs[i])
      inputs[(node.op->takes_list() ? named.tuple()[i] : named).tensor()] = numbers[*input];
  }
  Sources sources = inputs;
  const formula::Tuple returned = returned_by(call, *node.op);
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    size_t& number = numbers[node.outputs[i]] = node.outputs[i] + 1;
    if (returned[i].is_number()) continue;
    formula::Tensor step = returned[i].tensor();
    while (may_be_view(*step, inputs)) step = step->operands.front();
    number = sources.try_emplace(step, number).first->second;
  }
  const size_t first_update = node.outputs.size() - node.op->updates.size();
  std::map<size_t, size_t> in_place = node.in_place;
  for (size_t i = 0; i < node.op->updates.size(); ++i) in_place[first_update + i] = node.op->updates[i];
  for (const auto& [output, position] : in_place) {
    if (const std::optional<ValueId> input = node.inputs[position])
      numbers[node.outputs[output]] = numbers[*input];
  }
}

}  // namespace

std::vector<size_t> view_sources(const Graph& graph, const Inference& inference) {
  std::vector<size_t> numbers(graph.value_names.size(), kViewOfInput);
  for (const Node& node : graph.nodes) number_outputs(node, inference, numbers);
  std::vector<size_t> of_outputs;
  of_outputs.reserve(graph.outputs.size());
  for (const ValueId output : graph.outputs) of_outputs.push_back(numbers[output]);
  return of_outputs;
}

}  // namespace conform
