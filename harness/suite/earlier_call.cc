#include "harness/suite/earlier_call.h"

#include <algorithm>

#include <fmt/format.h>

#include "harness/suite/in_place.h"
#include "harness/suite/inputs/fill.h"
#include "harness/suite/storage.h"

namespace conform {
namespace {

using CallDifferences = std::vector<CallDifference>;

void add_difference(std::string_view what, std::string_view name, CallDifferences& found) {
  found.push_back({fmt::format("{}:{}", what, name), fmt::format("the {} of {}", what, name)});
}

// Another shape or dtype brings other strides and values, which are then no news.
void compare_input(const TensorSpec& earlier, const TensorSpec& own, CallDifferences& found) {
  const TensorDesc& a = earlier.desc;
  const TensorDesc& b = own.desc;
  const size_t before = found.size();
  if (a.dtype != b.dtype) add_difference("dtype", own.name, found);
  if (a.shape != b.shape) {
    add_difference("shape", own.name, found);
    found.back().text += fmt::format(" ({} then and {} now{})", to_string(a.shape), to_string(b.shape),
                                     a.count() == b.count() ? ", with as many elements" : "");
  } else if (is_tiled(a.layout) || is_tiled(b.layout)) {
    if (a.layout != b.layout || a.ld != b.ld) add_difference("layout", own.name, found);
  } else if (a.strides != b.strides) {
    add_difference("strides", own.name, found);
    found.back().text += fmt::format(" ({} then and {} now)", to_string(a.strides), to_string(b.strides));
  }
  const bool has_same_values = earlier.literal && own.literal
                                   ? *earlier.literal == *own.literal
                                   : describe_values(earlier) == describe_values(own);
  if (found.size() == before && !has_same_values) add_difference("values", own.name, found);
  if (earlier.offset != own.offset) add_difference("offset", own.name, found);
}

void compare_inputs(const Case& earlier, const Case& own, CallDifferences& found) {
  for (const TensorSpec& input : own.inputs) {
    const auto other = std::ranges::find(earlier.inputs, input.name, &TensorSpec::name);
    if (other == earlier.inputs.end()) {
      found.push_back({"given:" + input.name, "having no " + input.name});
    } else {
      compare_input(*other, input, found);
    }
  }
  for (const TensorSpec& input : earlier.inputs) {
    if (std::ranges::count(own.inputs, input.name, &TensorSpec::name) == 0)
      found.push_back({"given:" + input.name, "having " + input.name});
  }
  if (storages_of(earlier) != storages_of(own)) found.push_back({"storage", "which inputs share memory"});
}

void compare_nodes(const Case& earlier, const Case& own, CallDifferences& found) {
  const auto is_wired_alike = [&](const Node& a, const Node& b) {
    return a.op == b.op && (!own.is_graph || a.inputs == b.inputs);
  };
  if (!std::ranges::equal(earlier.graph.nodes, own.graph.nodes, is_wired_alike) ||
      (own.is_graph && earlier.graph.outputs != own.graph.outputs)) {
    found.push_back({"operator", earlier.is_graph || own.is_graph
                                     ? "its graph"
                                     : fmt::format("being a call of {}", earlier.op_name())});
    return;
  }
  for (size_t i = 0; i < own.graph.nodes.size(); ++i) {
    for (const auto& [name, value] : own.graph.nodes[i].attrs.values) {
      const AttrValue& before = earlier.graph.nodes[i].attrs.at(name);
      if (before == value) continue;
      found.push_back({"attribute:" + name,
                       fmt::format("{} ({} then and {} now)", name, to_string(before), to_string(value))});
    }
  }
  if (chosen_in_place(earlier.graph) != chosen_in_place(own.graph))
    found.push_back({"in_place", "which outputs are in place"});
}

}  // namespace

std::vector<CallDifference> differences_from_earlier_call(const Case& problem) {
  CallDifferences found;
  compare_nodes(*problem.after, problem, found);
  compare_inputs(*problem.after, problem, found);
  return found;
}

}  // namespace conform
