// How softmax goes wrong: its axis, and the base of its exponential.
#include "references/operators/diagnostics.h"

#include <numbers>

#include "references/formula/mistakes.h"

namespace conform {
namespace {

std::vector<Mistake> softmax_mistakes(const CallDesc& call) {
  const size_t rank = call.shape(0).size();
  std::vector<Mistake> found = {with_values("base_two",
                                            "uses exp2 instead of exp, without scaling by log2(e)", 0,
                                            [](double x) { return x * std::numbers::ln2; })};
  if (rank < 2) return found;
  const size_t right = resolve_axis(call.attrs.get<int64_t>("dim"), rank);
  for (size_t axis = 0; axis < rank; ++axis) {
    if (axis == right) continue;
    found.push_back(with_attribute("axis",
                                   fmt::format("normalises along axis {} instead of axis {}", axis, right),
                                   "dim", static_cast<int64_t>(axis)));
  }
  const AxisSplit lines = split_at(call.shape(0), right);
  found.push_back({"axis", "normalises over dim and all later axes together", [=](MistakenCall& mistaken) {
                     mistaken.attrs.values["dim"] = int64_t{1};
                     mistaken.rearrange_input(0, [&](const TensorView& x) {
                       return reshaped(x, {lines.outer, lines.extent * lines.inner});
                     });
                   }});
  return found;
}

std::vector<Trait> softmax_traits(const CallDesc& call) {
  const Shape& x = call.shape(0);
  if (x.empty()) return {};
  const size_t axis = resolve_axis(call.attrs.get<int64_t>("dim"), x.size());
  std::vector<Trait> found = {{"the length of the softmax axis", std::to_string(x[axis])}};
  if (axis + 1 == x.size()) found.push_back({"dim", "the last axis"});
  return found;
}

}  // namespace

const Diagnostics kSoftmaxDiagnostics = {softmax_mistakes, softmax_traits};

}  // namespace conform
