#include "references/operators/random_problem.h"

#include <algorithm>

namespace conform {
namespace {

void perturb_list(Sampler& rng, Shape& list, int64_t least) {
  if (list.empty() || rng.chance(8)) {
    list.insert(list.begin(), 2);
  } else if (rng.chance(15)) {
    list.erase(list.begin(), list.begin() + rng.between(1, std::ssize(list)));
  } else {
    int64_t& entry = list[rng.index(list.size())];
    entry = std::max(rng.pick({entry - 1, entry + 1, entry + 1, 2 * entry, entry / 2}), least);
  }
}

}  // namespace

void perturb(Sampler& rng, RandomProblem& drawn) {
  Attributes& attrs = drawn.nodes.empty() ? drawn.attrs : drawn.nodes[rng.index(drawn.nodes.size())].attrs;
  if (attrs.values.empty() || rng.chance(60)) {
    perturb_list(rng, drawn.inputs[rng.index(drawn.inputs.size())].shape, 1);
    return;
  }
  AttrValue& value = std::next(attrs.values.begin(), rng.between(0, std::ssize(attrs.values) - 1))->second;
  if (auto* list = std::get_if<Shape>(&value)) perturb_list(rng, *list, -2);
  if (auto* number = std::get_if<int64_t>(&value))
    *number = rng.pick(
        {*number - 3, *number - 1, *number + 1, *number + 3, -*number, *number / 2, int64_t{1} << 32});
}

}  // namespace conform
