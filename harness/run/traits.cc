#include "harness/run/traits.h"

#include <algorithm>

#include "harness/suite/inputs/generate.h"
#include "references/formula/formula.h"
#include "references/formula/node_call.h"

namespace conform {
namespace {

class TraitList {
 public:
  void add(std::string_view subject, std::string_view value) {
    CaseTrait trait{std::string(subject), std::string(value)};
    if (std::ranges::count(traits, trait) == 0) traits.push_back(std::move(trait));
  }

  std::vector<CaseTrait> traits;
};

bool has_default_fill(const TensorSpec& input) {
  const Fill& fill = input.fill;
  if (input.literal || !input.overwrites.empty()) return false;
  if (is_float(input.desc.dtype))
    return fill.kind == Fill::Kind::normal && fill.first == 0 && fill.second == 1;
  return fill.kind == Fill::Kind::uniform && fill.first == lowest_number(input.desc.dtype) &&
         fill.second == highest_number(input.desc.dtype);
}

void add_input(const TensorSpec& input, std::string_view name, DType case_dtype, TraitList& list) {
  const TensorDesc& desc = input.desc;
  if (desc.dtype != case_dtype) list.add(name, name_of(desc.dtype));
  if (desc.count() == 0) {
    list.add(name, "empty");
    list.add("an input", "empty");
    return;
  }
  if (desc.layout != Layout::row && desc.layout != Layout::strided)
    list.add(name, fmt::format("in the {} layout", name_of(desc.layout)));
  if (is_tiled(desc.layout)) {
    list.add(name, "tiled");
  } else if (!ElementMap(desc).is_contiguous()) {
    list.add(name, "strided");
    list.add("an input", "strided");
  }
  if (may_overlap(desc)) list.add(name, "a view that repeats elements");
  if (input.offset * size_of(desc.dtype) % 16 != 0) {
    list.add(name, "misaligned");
    list.add("an input", "misaligned");
  }
  if (checked_multiply(storage_count(desc), size_of(desc.dtype)) > INT32_MAX)
    list.add(name, "spread over more than 2 GiB");
  if (!has_default_fill(input))
    list.add(name, "given custom values (the default is standard normal, or uniform for integers)");
}

void add_attributes(const Node& node, TraitList& list) {
  for (const auto& [name, value] : node.attrs.values) {
    if (const double* real = std::get_if<double>(&value)) {
      list.add(name, "given");
      if (*real <= 0) list.add(name, "zero or negative");
    } else if (const std::string* word = std::get_if<std::string>(&value)) {
      // Such a word may be conform's own, so the definition explains it.
      const std::string& help = std::ranges::find(node.op->attrs, name, &AttrSpec::name)->help;
      list.add(name, '"' + *word + '"' + (help.empty() ? "" : fmt::format(" ({}: {})", name, help)));
    } else if (!std::holds_alternative<std::monostate>(value) && !std::holds_alternative<Shape>(value)) {
      list.add(name, to_string(value));
    }
  }
}

void add_call(const Case& problem, TraitList& list) {
  const Node& node = problem.graph.nodes.front();
  add_attributes(node, list);
  for (size_t i = 0; i < node.inputs.size() && !node.op->takes_list(); ++i) {
    if (node.inputs[i] && node.op->inputs[i].arity == Arity::optional)
      list.add(node.op->input_name(i), "given");
  }
  if (problem.inference.refusal) return;
  const Shape& output = problem.inference.values[node.outputs.front()].desc.shape;
  list.add("the output's rank", std::to_string(output.size()));
  if (!output.empty()) list.add("the output's last dimension", std::to_string(output.back()));
  const NodeCall call(node, problem.inference, problem.inputs.size());
  const Diagnostics* diagnostics = diagnostics_for(*node.op, call.desc());
  std::vector<CaseTrait> own;
  if (diagnostics == nullptr) {
    for (const auto& [name, size] : bind_axes(*node.op, call.desc().inputs, node.attrs).values) {
      if (!node.attrs.values.contains(name) && std::holds_alternative<int64_t>(size))
        own.push_back({"dimension " + name, to_string(size)});
    }
  } else if (diagnostics->traits != nullptr) {
    for (const Trait& trait : diagnostics->traits(call.desc())) own.push_back({trait.subject, trait.value});
  }
  // They come first, since of two traits that say the same, the earlier is shown.
  list.traits.insert(list.traits.begin(), own.begin(), own.end());
}

}  // namespace

std::vector<CaseTrait> traits_of(const Case& problem) {
  TraitList list;
  list.add("dtype", name_of(problem.dtype));
  const bool is_list = !problem.is_graph && problem.graph.nodes.front().op->takes_list();
  for (const TensorSpec& input : problem.inputs)
    add_input(input, is_list || problem.is_graph ? "an input" : input.name, problem.dtype, list);
  if (!problem.is_graph) add_call(problem, list);
  for (const Node& node : problem.graph.nodes) {
    if (problem.is_graph) list.add(node.op->name, "in the graph");
  }
  return std::move(list.traits);
}

}  // namespace conform
