#include "harness/suite/write_case.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/suite/in_place.h"
#include "harness/suite/own_operators.h"
#include "harness/suite/write_tensor.h"

namespace conform {
namespace {

template <class Items, class Spell>
std::string yaml_list(const Items& items, const Spell& spell) {
  std::vector<std::string> parts(items.size());
  std::ranges::transform(items, parts.begin(), spell);
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string yaml_names(const std::vector<ValueId>& values, const Graph& graph) {
  return yaml_list(values, [&](ValueId value) { return yaml_text(graph.value_names[value]); });
}

// Empty if each has its default.
std::string yaml_attributes(const Node& node) {
  std::vector<std::string> parts;
  for (const AttrSpec& spec : node.op->attrs) {
    const AttrValue& value = node.attrs.at(spec.name);
    if (value == spec.default_value) continue;
    std::string text = to_string(value);
    if (const auto* real = std::get_if<double>(&value)) text = yaml_number(*real);
    if (const auto* word = std::get_if<std::string>(&value)) text = yaml_text(*word);
    parts.push_back(fmt::format("{}: {}", yaml_text(spec.name), text));
  }
  return parts.empty() ? "" : fmt::format("{{{}}}", fmt::join(parts, ", "));
}

std::string yaml_node(const Node& node, const Graph& graph) {
  std::vector<std::optional<ValueId>> inputs = node.inputs;
  while (!inputs.empty() && !inputs.back()) inputs.pop_back();
  const auto spell = [&](const std::optional<ValueId>& input) {
    return input ? yaml_text(graph.value_names[*input]) : "null";
  };
  const std::string attrs = yaml_attributes(node);
  return fmt::format("{{name: {}, op: {}, inputs: {}, outputs: {}{}}}", yaml_text(node.name),
                     yaml_text(node.op->name), yaml_list(inputs, spell), yaml_names(node.outputs, graph),
                     attrs.empty() ? "" : ", attrs: " + attrs);
}

std::string yaml_plan(const PlanExpectation& plan, const Graph& graph) {
  const auto node_name = [&](size_t node) { return yaml_text(graph.nodes[node].name); };
  std::vector<std::string> parts;
  if (!plan.eliminated.empty()) parts.push_back("eliminated: " + yaml_list(plan.eliminated, node_name));
  if (!plan.kept.empty()) parts.push_back("kept: " + yaml_list(plan.kept, node_name));
  if (!plan.needs.empty()) parts.push_back("needs: " + yaml_list(plan.needs, yaml_text));
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

// Known answers test only the reference, so those too large to spell are left out.
std::string expect_lines(const Case& problem) {
  if (problem.inference.refusal) return "    expect: {error: true}\n";
  std::string lines;
  const std::vector<KnownOutput>& known = problem.known_outputs;
  if (!known.empty() && std::ranges::all_of(known, is_spellable, &KnownOutput::tensor)) {
    lines += "      outputs:\n";
    for (const KnownOutput& output : known) {
      lines += fmt::format("        - {{shape: {}, values: {}}}\n", to_string(output.tensor.desc.shape),
                           yaml_values(output.tensor));
    }
  }
  if (problem.plan) lines += fmt::format("      plan: {}\n", yaml_plan(*problem.plan, problem.graph));
  return lines.empty() ? "" : "    expect:\n" + lines;
}

std::string case_lines(const Case& problem) {
  std::string text = fmt::format("  - name: {}\n", yaml_text(problem.id));
  const auto add = [&](bool needed, std::string_view key, std::string_view value) {
    if (needed) text += fmt::format("    {}:{}{}\n", key, value.empty() ? "" : " ", value);
  };
  const Graph& graph = problem.graph;
  add(!problem.about.empty(), "about", yaml_text(problem.about));
  add(!problem.tags.empty(), "tags", yaml_list(problem.tags, yaml_text));
  add(problem.tier != Tier::full, "tier", tier_names()[static_cast<size_t>(problem.tier)]);
  const bool has_fills =
      std::ranges::any_of(problem.inputs, [](const TensorSpec& in) { return !in.literal; });
  add(has_fills && problem.stream != problem.id, "stream", yaml_text(problem.stream));
  add(!problem.is_graph, "op", yaml_text(problem.op_name()));
  add(true, "dtype", name_of(problem.dtype));
  add(true, "inputs", problem.inputs.empty() ? "{}" : "");
  for (const TensorSpec& input : problem.inputs)
    text += fmt::format("      {}: {}\n", yaml_text(input.name), yaml_tensor(input, problem.dtype));
  if (problem.is_graph) {
    add(true, "graph", "");
    for (const Node& node : graph.nodes) text += fmt::format("      - {}\n", yaml_node(node, graph));
    add(true, "outputs", yaml_names(graph.outputs, graph));
  } else {
    const std::string attrs = yaml_attributes(graph.nodes[0]);
    add(!attrs.empty(), "attrs", attrs);
  }
  std::vector<std::string> pairs;
  for (const auto& [output, input] : chosen_in_place(graph))
    pairs.push_back(fmt::format("{}: {}", output, yaml_text(graph.value_names[input])));
  add(!pairs.empty(), "in_place", fmt::format("{{{}}}", fmt::join(pairs, ", ")));
  if (problem.rounding)
    text += fmt::format("    rounding: {}\n", rounding_names()[static_cast<size_t>(*problem.rounding)]);
  if (problem.tolerance) {
    text += fmt::format("    tolerance: {{atol: {}, rtol: {}}}\n", yaml_number(problem.tolerance->atol),
                        yaml_number(problem.tolerance->rtol));
  }
  return text + expect_lines(problem);
}

std::string operator_lines(std::span<const Case> cases) {
  std::vector<const Graph*> graphs(cases.size());
  std::ranges::transform(cases, graphs.begin(), [](const Case& problem) { return &problem.graph; });
  std::string text;
  for (const Operator* op : own_operators_in(graphs)) {
    text += text.empty() ? "operators:\n  - " : "  - ";
    for (const char c : op->definition) text += c == '\n' ? "\n    " : std::string(1, c);
    text.erase(text.find_last_not_of(" \n") + 1);
    text += '\n';
  }
  return text;
}

}  // namespace

std::string write_case(const Case& problem) { return write_cases({&problem, 1}); }

std::string write_cases(std::span<const Case> cases) {
  std::vector<std::string> entries(cases.size());
  std::ranges::transform(cases, entries.begin(), case_lines);
  return fmt::format("version: 1\n{}cases:\n{}", operator_lines(cases), fmt::join(entries, "\n"));
}

}  // namespace conform
