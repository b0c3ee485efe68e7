#include "harness/judge/explain/hypotheses.h"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>

#include "harness/judge/explain/patterns.h"
#include "references/formula/node_call.h"

namespace conform {
namespace {

// Past this many inputs, they are only misread together.
constexpr size_t kMostInputsAlone = 16;

Hypothesis all_at_once(const std::vector<Hypothesis>& parts) {
  Hypothesis whole = parts.front();
  whole.is_combined = true;
  whole.apply = [parts](MistakenProblem& problem) {
    for (const Hypothesis& part : parts) part.apply(problem);
  };
  return whole;
}

// A faulty kernel is as faulty at every node that uses it.
void add_node_hypotheses(const Problem& problem, decltype(&mistakes_of) list,
                         std::vector<Hypothesis>& found) {
  const std::vector<Node>& nodes = problem.graph.nodes;
  std::map<std::pair<std::string, std::string>, std::vector<Hypothesis>> alike;
  for (size_t index = 0; index < nodes.size(); ++index) {
    const Operator& op = *nodes[index].op;
    const auto call = std::make_shared<NodeCall>(nodes[index], problem.inference, problem.inputs.size());
    const auto is_empty = [](const OutputDesc& output) { return output.desc.count() == 0; };
    if (std::ranges::all_of(call->desc().outputs, is_empty)) continue;
    const std::string subject =
        nodes.size() > 1 ? fmt::format("{} (node '{}')", op.name, nodes[index].name) : op.name;
    for (const Mistake& mistake : list(op, call->desc())) {
      found.push_back({op.name, subject, mistake, [&op, index, call, mistake](MistakenProblem& mistaken) {
                         Operator& stand_in = mistaken.operators.emplace_back(op);
                         stand_in.stand_in = [&op, call, mistake](const Evaluation& evaluation) {
                           evaluate_mistake(op, mistake, call->desc(), evaluation);
                         };
                         mistaken.graph.nodes[index].op = &stand_in;
                       }});
      std::vector<Hypothesis>& parts = alike[{found.back().id(), mistake.what}];
      if (parts.empty() || parts.back().subject != subject) parts.push_back(found.back());
    }
  }
  for (const auto& [key, parts] : alike) {
    if (parts.size() > 1)
      found.emplace_back(all_at_once(parts)).subject =
          fmt::format("{} (at {} nodes)", parts[0].op, parts.size());
  }
}

// Nodes hand views on to each other, so in a graph it is not known which of them misread an input.
Hypothesis hypothesis_of(const Graph& graph, ValueId input, const Misreading& misreading) {
  Hypothesis hypothesis{
      "graph",
      "A node of the graph",
      {misreading.id, misreading.what},
      [input, read = misreading.read](MistakenProblem& problem) { problem.inputs[input].view = read(); }};
  hypothesis.misreads = misreading.id != kStaleId;

  if (graph.nodes.size() > 1) return hypothesis;
  const Node& node = graph.nodes.front();
  hypothesis.op = hypothesis.subject = node.op->name;
  const auto place = static_cast<size_t>(std::ranges::find(node.inputs, input) - node.inputs.begin());
  if (place < node.inputs.size()) hypothesis.input = node.op->input_name(place);
  return hypothesis;
}

bool has_gaps_between_indices(const TensorDesc& desc) {
  return (desc.dtype == DType::s32 || desc.dtype == DType::s64) && storage_count(desc) > desc.count();
}

void add_input_hypotheses(const Failure& failure, std::vector<Hypothesis>& found) {
  const Graph& graph = failure.problem.graph;
  const std::span inputs = failure.problem.inputs;
  const std::span warmup_inputs = failure.problem.warmup_inputs;
  const bool are_few = inputs.size() <= kMostInputsAlone;
  std::map<std::string_view, std::vector<Hypothesis>> of_all;
  for (ValueId input = 0; input < inputs.size(); ++input) {
    const std::string& name = graph.value_names[input];
    std::vector<Misreading> misreadings =
        misreadings_of(inputs[input], name, inputs.first(are_few ? inputs.size() : 0));
    if (!warmup_inputs.empty() &&
        warmup_inputs[input].operand().view.data != inputs[input].operand().view.data) {
      misreadings.push_back(
          {kStaleId, fmt::format("uses stale values of {}, from an earlier call with the same address", name),
           [&earlier = warmup_inputs[input]] { return earlier.operand().view; },
           "uses stale inputs, from an earlier call with the same addresses"});
    }
    for (const Misreading& misreading : misreadings) {
      Hypothesis hypothesis = hypothesis_of(graph, input, misreading);
      hypothesis.reads_bad_indices = misreading.id == "strides" && !misreading.what_of_all.empty() &&
                                     has_gaps_between_indices(inputs[input].desc());
      if (are_few) found.push_back(hypothesis);
      if (!misreading.what_of_all.empty())
        of_all[misreading.what_of_all].emplace_back(hypothesis).mistake.what = misreading.what_of_all;
    }
  }
  for (const auto& [what, parts] : of_all) {
    if (parts.size() < 2 && are_few) continue;
    Hypothesis& together = found.emplace_back(all_at_once(parts));
    if (together.input != parts.back().input) together.input.clear();
  }
}

}  // namespace

Operand with_elements(const Operand& operand, const std::function<double(double, int64_t)>& map) {
  MistakenCall call{{operand}};
  int64_t position = 0;
  call.map_input(0, [&](double value) { return map(value, position++); });
  return call.inputs.front().value_or(operand);
}

std::vector<Hypothesis> hypotheses_for(const Failure& failure) {
  std::vector<Hypothesis> found;
  add_node_hypotheses(failure.problem, mistakes_of, found);
  add_input_hypotheses(failure, found);
  return found;
}

std::vector<Hypothesis> last_hypotheses_for(const Failure& failure) {
  std::vector<Hypothesis> found;
  add_node_hypotheses(failure.problem, indexing_mistakes_of, found);
  return found;
}

std::vector<size_t> likeliest_first(std::span<const Hypothesis> hypotheses, const Comparison& comparison) {
  const bool are_small = has_small_errors(comparison);
  const auto rank = [&](size_t index) {
    const Hypothesis& hypothesis = hypotheses[index];
    const std::string& id = hypothesis.mistake.id;
    if (hypothesis.is_combined) return 5;
    if (id.starts_with("narrow_") || id == "flushed") return are_small ? 0 : 4;
    if (hypothesis.mistake.is_one_of_many || id.ends_with("start_dropped") || id == "constant") return 3;
    return hypothesis.mistake.site.empty() || id.starts_with("attribute:") ? 1 : 2;
  };
  std::vector<size_t> order(hypotheses.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, rank);
  return order;
}

}  // namespace conform
