// How rearrangements go wrong: the inverse permutation, and tiling for interleaving.
#include "references/operators/diagnostics.h"

#include "references/formula/mistakes.h"

namespace conform {
namespace {

std::vector<Mistake> permute_mistakes(const CallDesc& call) {
  const auto& dims = call.attrs.get<Shape>("dims");
  Shape inverse(dims.size());
  for (size_t axis = 0; axis < dims.size(); ++axis)
    inverse[resolve_axis(dims[axis], dims.size())] = static_cast<int64_t>(axis);
  return {with_attribute("inverse", "applies the inverse of the permutation in dims", "dims", inverse)};
}

std::vector<Mistake> repeat_mistakes(const CallDesc& call) {
  const size_t axis = resolve_axis(call.attrs.get<int64_t>("dim"), call.shape(0).size());
  const int64_t extent = call.shape(0)[axis];
  const int64_t repeated = call.outputs[0].desc.shape[axis];
  return {{"tiled", "tiles the whole axis (a b a b) instead of repeating each element (a a b b)",
           [=](MistakenCall& mistaken) {
             mistaken.attrs.values["repeats"] = int64_t{1};
             mistaken.rearrange_input(0, [&](const TensorView& x) {
               return taken(x, axis, repeated, [&](int64_t i) { return i % extent; });
             });
           }}};
}

}  // namespace

const Diagnostics kPermuteDiagnostics = {permute_mistakes};
const Diagnostics kRepeatInterleaveDiagnostics = {repeat_mistakes};

}  // namespace conform
