#include "harness/suite/case.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/formats/packing.h"
#include "harness/suite/additions.h"
#include "harness/suite/in_place.h"
#include "harness/suite/inputs/fill.h"

namespace conform {
namespace {

constexpr size_t kMostListed = 12;

std::string listed(std::vector<std::string> names) {
  if (names.size() > kMostListed) {
    names[kMostListed - 1] = fmt::format("and {} more", names.size() - kMostListed + 1);
    names.resize(kMostListed);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string describe_node(const Node& node, const Case& problem) {
  const std::vector<std::string>& names = problem.graph.value_names;
  std::vector<std::string> inputs;
  for (const std::optional<ValueId>& input : node.inputs) {
    if (input) inputs.push_back(names[*input]);
  }
  std::string call = fmt::format("{}({}", node.op->name, listed(inputs));
  for (const AttrSpec* attr : shown_attrs(node)) {
    const AttrValue& value = node.attrs.at(attr->name);
    // A default word, such as a rule that only conform names, would puzzle more than it tells.
    const bool is_default_word = std::holds_alternative<std::string>(value) && value == attr->default_value;
    if (!std::holds_alternative<std::monostate>(value) && !is_default_word)
      call += fmt::format(", {}={}", attr->name, to_string(value));
  }
  if (!problem.is_graph) return call + ")";
  std::vector<std::string> outputs;
  outputs.reserve(node.outputs.size());
  for (const ValueId output : node.outputs) outputs.push_back(names[output]);
  return fmt::format("{}: {} = {})", node.name, listed(outputs), call);
}

std::vector<std::string> describe_call(const Case& problem) {
  std::vector<std::string> lines;
  for (const TensorSpec& input : problem.inputs) {
    if (lines.size() == kMostListed) {
      lines.push_back(fmt::format("and {} more inputs", problem.inputs.size() - kMostListed));
      break;
    }
    const std::string offset =
        input.offset != 0 ? fmt::format(" offset {}", stored_offset(input.desc.dtype, input.offset)) : "";
    const std::string storage = input.storage.empty() ? "" : fmt::format(" in storage '{}'", input.storage);
    lines.push_back(fmt::format("{}: {}{}{}, {}", input.name, to_string(input.desc), offset, storage,
                                describe_values(input)));
  }
  for (const Node& node : problem.graph.nodes) lines.push_back(describe_node(node, problem));
  const std::vector<std::string>& names = problem.graph.value_names;
  for (const auto& [output, input] : in_place_outputs(problem.graph, problem.inference))
    lines.push_back(
        fmt::format("{} takes the memory of {}", names[problem.graph.outputs[output]], names[input]));
  return lines;
}

}  // namespace

std::vector<std::string> describe(const Case& problem) {
  std::vector<std::string> lines = describe_call(problem);
  if (!problem.after) return lines;
  std::vector<std::string> earlier = describe_call(*problem.after);
  std::erase_if(earlier, [&](const std::string& line) { return std::ranges::count(lines, line) > 0; });
  if (earlier.empty()) lines.emplace_back("just after the same call");
  for (const std::string& line : earlier) lines.push_back("in the call just before, " + line);
  return lines;
}

CaseSize size_of(const Case& problem) {
  CaseSize size = problem.after ? size_of(*problem.after) : CaseSize{};
  std::map<std::string_view, int64_t> storages;  // The span of each so far.
  for (size_t value = 0; value < problem.inference.values.size(); ++value) {
    const TensorDesc& desc = problem.inference.values[value].desc;
    const TensorSpec* input = value < problem.inputs.size() ? &problem.inputs[value] : nullptr;
    const int64_t offset = input != nullptr ? input->offset : 0;
    int64_t span = checked_multiply(checked_add(storage_count(desc), offset), size_of(desc.dtype));
    if (input != nullptr && !input->storage.empty()) {
      int64_t& counted = storages[input->storage];
      span = std::max<int64_t>(span - counted, 0);
      counted += span;
    }
    size.span = checked_add(size.span, span);
    size.dense = checked_add(size.dense, checked_multiply(desc.count(), size_of(desc.dtype)));
  }
  return size;
}

}  // namespace conform
