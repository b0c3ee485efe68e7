#include "harness/judge/echo.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "harness/judge/reference_pass.h"

namespace conform {
namespace {

TensorView changed_throughout(const TensorView& output) {
  const DType dtype = output.desc.dtype;
  const NewTensor changed(make_desc(dtype, output.desc.shape));
  std::byte* element = changed.data;
  for (const double x : TensorReader(output).all_values()) {
    const double other = x > 0 ? (lowest_of(dtype) < 0 ? -x : 0) : 1;
    store_scalar(dtype, other, std::exchange(element, element + size_of(dtype)));
  }
  return changed.view;
}

}  // namespace

std::optional<std::string> describe_echo(const Problem& problem, std::span<const TensorView> outputs) {
  const auto may_echo = [](const Node& node) { return node.op->reads_returned && !node.op->is_stock; };
  if (std::ranges::none_of(problem.graph.nodes, may_echo)) return std::nullopt;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].desc.count() == 0) continue;
    std::vector<TensorView> wrong(outputs.begin(), outputs.end());
    wrong[i] = changed_throughout(outputs[i]);
    ReferencePass pass(problem);
    pass.add_call(wrong, std::nullopt);
    if (pass.run(wrong, true).inconclusive || pass.judgement_of(0).kind) continue;
    return fmt::format(
        "other values in all of {} would also have passed. The formula must say which of those that "
        "`returned` gives are right",
        problem.graph.value_names[problem.graph.outputs[i]]);
  }
  return std::nullopt;
}

}  // namespace conform
