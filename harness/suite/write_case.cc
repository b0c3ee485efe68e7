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

// A map's keys and values, as YAML.
using YamlEntries = std::vector<std::pair<std::string, std::string>>;

// Empty if there are none.
std::string yaml_map(const YamlEntries& entries) {
  std::vector<std::string> parts;
  for (const auto& [key, value] : entries) parts.push_back(fmt::format("{}: {}", key, value));
  return parts.empty() ? "" : fmt::format("{{{}}}", fmt::join(parts, ", "));
}

// Those that differ from their defaults.
YamlEntries attribute_entries(const Node& node) {
  YamlEntries entries;
  for (const AttrSpec& spec : node.op->attrs) {
    const AttrValue& value = node.attrs.at(spec.name);
    if (value == spec.default_value) continue;
    std::string text = to_string(value);
    if (const auto* real = std::get_if<double>(&value)) text = yaml_number(*real);
    if (const auto* word = std::get_if<std::string>(&value)) text = yaml_text(*word);
    entries.emplace_back(yaml_text(spec.name), text);
  }
  return entries;
}

std::string yaml_node(const Node& node, const Graph& graph) {
  std::vector<std::optional<ValueId>> inputs = node.inputs;
  while (!inputs.empty() && !inputs.back()) inputs.pop_back();
  const auto spell = [&](const std::optional<ValueId>& input) {
    return input ? yaml_text(graph.value_names[*input]) : "null";
  };
  const std::string attrs = yaml_map(attribute_entries(node));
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

// The keys that say what is called, on what.
struct YamlCall {
  std::string op;
  std::string dtype;
  YamlEntries inputs;
  std::vector<std::string> nodes;
  std::string outputs;
  YamlEntries attrs;
  YamlEntries in_place;
};

YamlCall yaml_call(const Case& problem) {
  const Graph& graph = problem.graph;
  YamlCall call{.dtype = std::string(name_of(problem.dtype))};
  for (const TensorSpec& input : problem.inputs)
    call.inputs.emplace_back(yaml_text(input.name), yaml_tensor(input, problem.dtype));
  if (problem.is_graph) {
    for (const Node& node : graph.nodes) call.nodes.push_back(yaml_node(node, graph));
    call.outputs = yaml_names(graph.outputs, graph);
  } else {
    call.op = yaml_text(problem.op_name());
    call.attrs = attribute_entries(graph.nodes[0]);
  }
  for (const auto& [output, input] : chosen_in_place(graph))
    call.in_place.emplace_back(std::to_string(output), yaml_text(graph.value_names[input]));
  return call;
}

// What turns `base` into `wanted` when merged by name.
YamlEntries changed_entries(const YamlEntries& base, YamlEntries wanted) {
  const auto name_at = &YamlEntries::value_type::first;
  YamlEntries removed = base;
  std::erase_if(removed,
                [&](const auto& entry) { return std::ranges::count(wanted, entry.first, name_at) > 0; });
  const auto place_in_base = [&](const auto& entry) { return std::ranges::find(base, entry.first, name_at); };
  if (std::ranges::is_sorted(wanted, {}, place_in_base))
    std::erase_if(wanted, [&](const auto& entry) { return std::ranges::count(base, entry) > 0; });
  for (const auto& [key, value] : removed) wanted.emplace_back(key, "null");
  return wanted;
}

YamlCall changed_keys(const YamlCall& base, YamlCall wanted) {
  if (wanted.op == base.op) wanted.op.clear();
  if (wanted.dtype == base.dtype) wanted.dtype.clear();
  if (wanted.outputs == base.outputs) wanted.outputs.clear();
  wanted.inputs = changed_entries(base.inputs, wanted.inputs);
  if (wanted.nodes.empty()) wanted.attrs = changed_entries(base.attrs, wanted.attrs);
  wanted.in_place = changed_entries(base.in_place, wanted.in_place);
  if (wanted.nodes == base.nodes) wanted.nodes.clear();
  return wanted;
}

// Leaves out the keys that are empty.
std::string call_lines(const YamlCall& call, std::string_view indent) {
  std::string text;
  const auto add = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) text += fmt::format("{}{}: {}\n", indent, key, value);
  };
  add("op", call.op);
  add("dtype", call.dtype);
  if (!call.inputs.empty()) text += fmt::format("{}inputs:\n", indent);
  for (const auto& [name, tensor] : call.inputs) add("  " + name, tensor);
  if (!call.nodes.empty()) text += fmt::format("{}graph:\n", indent);
  for (const std::string& node : call.nodes) text += fmt::format("{}  - {}\n", indent, node);
  add("outputs", call.outputs);
  add("attrs", yaml_map(call.attrs));
  add("in_place", yaml_map(call.in_place));
  return text;
}

bool has_fills(const Case& problem) {
  return std::ranges::any_of(problem.inputs, [](const TensorSpec& input) { return !input.literal; }) ||
         (problem.after && has_fills(*problem.after));
}

std::string case_lines(const Case& problem) {
  std::string text = fmt::format("  - name: {}\n", yaml_text(problem.id));
  const auto add = [&](bool needed, std::string_view key, std::string_view value) {
    if (needed) text += fmt::format("    {}:{}{}\n", key, value.empty() ? "" : " ", value);
  };
  add(!problem.about.empty(), "about", yaml_text(problem.about));
  add(!problem.tags.empty(), "tags", yaml_list(problem.tags, yaml_text));
  add(problem.tier != Tier::full, "tier", tier_names()[static_cast<size_t>(problem.tier)]);
  add(has_fills(problem) && problem.stream != problem.id, "stream", yaml_text(problem.stream));
  const YamlCall call = yaml_call(problem);
  text += call_lines(call, "    ");
  add(call.inputs.empty(), "inputs", "{}");
  if (problem.after) {
    const std::string changes = call_lines(changed_keys(call, yaml_call(*problem.after)), "      ");
    add(true, "after", changes.empty() ? "{}" : "");
    text += changes;
  }
  if (problem.rounding)
    text += fmt::format("    rounding: {}\n", rounding_names()[static_cast<size_t>(*problem.rounding)]);
  if (problem.tolerance) {
    text += fmt::format("    tolerance: {{atol: {}, rtol: {}}}\n", yaml_number(problem.tolerance->atol),
                        yaml_number(problem.tolerance->rtol));
  }
  return text + expect_lines(problem);
}

std::string operator_lines(std::span<const Case> cases) {
  std::vector<const Graph*> graphs;
  for (const Case& problem : cases) {
    graphs.push_back(&problem.graph);
    if (problem.after) graphs.push_back(&problem.after->graph);
  }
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
