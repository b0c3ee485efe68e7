#include "harness/run/shared_memory.h"

#include <algorithm>

#include <fmt/format.h>

#include "harness/judge/judgement.h"
#include "harness/judge/view_sources.h"
#include "harness/suite/strict_tags.h"

namespace conform {

void check_overlaps(const Task& task, Response& response) {
  if (response.overlaps.empty()) return;
  const Graph& graph = task.graph;
  const std::vector<size_t> sources = view_sources(graph, task.inference);
  const bool takes_views = !is_tagged(task.origin, kNoViewsTag);
  const auto wrong = std::ranges::find_if(response.overlaps, [&](const Overlap& each) {
    return !takes_views || sources[each.output] != (each.is_with_input ? kViewOfInput : sources[each.other]);
  });
  if (wrong == response.overlaps.end()) return;

  const ValueId output = graph.outputs[wrong->output];
  const auto maker = std::ranges::find_if(
      graph.nodes, [&](const Node& node) { return std::ranges::count(node.outputs, output) > 0; });
  const std::string op = maker == graph.nodes.end() ? "graph" : maker->op->name;
  const std::string other = wrong->is_with_input ? "the input " + graph.value_names[wrong->other]
                                                 : graph.value_names[graph.outputs[wrong->other]];
  Result& result = response.result;
  fail(result, FailureKind::aliased,
       fmt::format("{} shares memory with {}", graph.value_names[output], other));
  result.cause_id = op + (wrong->is_with_input ? "/returns_input" : "/outputs_overlap");
  result.cause =
      fmt::format("{} returns {}. The values are right, but a later write to one changes the other.", op,
                  wrong->is_with_input ? "its input, or a view of it, where a new tensor is due"
                                       : "the same memory for two outputs");
}

}  // namespace conform
