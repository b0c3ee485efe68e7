#include "harness/suite/additions.h"

#include <algorithm>
#include <map>

namespace conform {
namespace {

// Whether the operator is of the first release, and did not have this input or attribute there.
bool is_later_keyword(const Operator& op, std::string_view keyword) {
  // This table never changes.
  static const std::map<std::string_view, std::vector<std::string_view>> kReleased = {
      {"add", {"a", "b"}},
      {"attention", {"q", "k", "v", "mask", "scale", "causal"}},
      {"cat", {"xs", "dim"}},
      {"div", {"a", "b"}},
      {"expand", {"x", "shape"}},
      {"int8_gemm",
       {"a", "b", "a_zero_point", "b_zero_point", "bias", "scale", "out_dtype", "out_zero_point",
        "out_layout", "out_ld"}},
      {"matmul", {"a", "b", "broadcast", "transpose_b"}},
      {"mul", {"a", "b"}},
      {"pack", {"x", "layout"}},
      {"permute", {"x", "dims"}},
      {"pixel_shuffle", {"x", "factor", "order"}},
      {"pixel_unshuffle", {"x", "factor", "order"}},
      {"reorder", {"x", "layout"}},
      {"repeat_interleave", {"x", "repeats", "dim"}},
      {"reshape", {"x", "shape"}},
      {"softmax", {"x", "dim"}},
      {"split", {"x", "dim", "size", "sizes"}},
      {"unpack", {"x", "layout", "shape"}},
      {"weight_norm", {"v", "g", "dim", "g_rule"}},
      {"where", {"condition", "a", "b"}},
  };
  const auto released = kReleased.find(op.name);
  return op.is_stock && released != kReleased.end() && std::ranges::count(released->second, keyword) == 0;
}

void list_additions(const Node& node, const Inference& inference, std::vector<Addition>& found) {
  using Kind = Addition::Kind;
  const Operator& op = *node.op;
  const auto add = [&](bool is_used, Kind kind, const std::string& name) {
    if (is_used && std::ranges::count(found, Addition{kind, name}) == 0) found.push_back({kind, name});
  };
  const auto add_dtype = [&](DType dtype) {
    add(!row_of(dtype).in_first_release, Kind::dtype, std::string(name_of(dtype)));
  };
  add(!op.needs_no_listing, Kind::op, op.name);
  for (const std::string& keyword : later_keywords(node)) add(true, Kind::keyword, op.name + "." + keyword);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (!node.inputs[i]) continue;
    const InputSpec& spec = op.inputs[op.takes_list() ? 0 : i];
    const DType dtype = inference.values[*node.inputs[i]].desc.dtype;
    const bool is_later = !op.needs_no_listing || is_later_keyword(op, spec.name);
    if (!is_later || std::ranges::count(spec.listed_dtypes(), dtype) == 0) add_dtype(dtype);
    if (!is_later && std::ranges::count(spec.other_dtypes, dtype) > 0)
      add(dtype != inference.values[*node.inputs.front()].desc.dtype, Kind::dtype,
          "mixed");  // NOLINT(bugprone-unchecked-optional-access)
  }
  for (const AttrSpec& spec : op.attrs) {
    const AttrValue& value = node.attrs.at(spec.name);
    if (spec.type != AttrType::dtype || value == spec.default_value) continue;
    if (const std::optional<DType> dtype = parse_dtype(to_string(value))) add_dtype(*dtype);
  }
  add(!node.in_place.empty(), Kind::in_place, op.name);
}

}  // namespace

std::vector<Addition> additions_in(const Graph& graph, const Inference& inference) {
  std::vector<Addition> found;
  for (const Node& node : graph.nodes) {
    if (node.op->is_stock) list_additions(node, inference, found);
  }
  return found;
}

std::vector<size_t> shown_inputs(const Node& node) {
  std::vector<size_t> shown;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i] || !is_later_keyword(*node.op, node.op->input_name(i))) shown.push_back(i);
  }
  return shown;
}

std::vector<const AttrSpec*> shown_attrs(const Node& node) {
  std::vector<const AttrSpec*> shown;
  for (const AttrSpec& spec : node.op->attrs) {
    if (node.attrs.at(spec.name) != spec.default_value || !is_later_keyword(*node.op, spec.name))
      shown.push_back(&spec);
  }
  return shown;
}

std::vector<std::string> later_keywords(const Node& node) {
  std::vector<std::string> names;
  for (const size_t i : shown_inputs(node)) names.push_back(node.op->input_name(i));
  for (const AttrSpec* attr : shown_attrs(node)) names.push_back(attr->name);
  std::erase_if(names, [&](const std::string& name) { return !is_later_keyword(*node.op, name); });
  return names;
}

}  // namespace conform
