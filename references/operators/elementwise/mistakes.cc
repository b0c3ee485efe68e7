// How elementwise operators go wrong: the order of the operands, and broadcasting.
#include "references/operators/diagnostics.h"

#include <array>

#include "references/formula/mistakes.h"

namespace conform {
namespace {

// The last two inputs are a and b.
std::vector<Mistake> elementwise_mistakes(const CallDesc& call) {
  constexpr std::array<std::string_view, 3> kNames = {"condition", "a", "b"};
  const size_t inputs = call.inputs.size();
  std::vector<Mistake> found = {{"swapped", "swaps a and b", [=](MistakenCall& mistaken) {
                                   std::swap(mistaken.inputs[inputs - 2], mistaken.inputs[inputs - 1]);
                                 }}};
  const Shape shape = call.outputs[0].desc.shape;
  for (size_t input = 0; input < inputs; ++input) {
    const int64_t count = call.inputs[input]->count();
    if (count == 1 || count == element_count(shape)) continue;
    const std::string_view name = kNames[kNames.size() - inputs + input];
    found.push_back(with_rearranged(
        fmt::format("cycled:{}", name),
        fmt::format("reads element i % {} of {} for output element i instead of broadcasting it", count,
                    name),
        {input}, [=](const TensorView& view) {
          return reshaped(
              taken(flattened(view), 0, element_count(shape), [&](int64_t i) { return i % count; }), shape);
        }));
  }
  return found;
}

}  // namespace

const Diagnostics kElementwiseDiagnostics = {elementwise_mistakes};

}  // namespace conform
