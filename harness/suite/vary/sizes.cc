#include "harness/suite/vary/sizes.h"

#include <algorithm>
#include <bit>

#include "harness/suite/derive/valid.h"

namespace conform {
namespace {

constexpr int64_t kSmallestTile = 8;

// One such as a batch goes first, and then the largest.
std::optional<size_t> axis_to_shrink(const Shape& sizes, const std::vector<bool>& is_fixed) {
  const auto rank = [&](size_t axis) {
    return sizes[axis] < kSmallestTile && sizes[axis] > 1 ? 63 : sizes[axis];
  };
  std::optional<size_t> best;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (!is_fixed[axis] && sizes[axis] > 1 && (!best || rank(axis) > rank(*best))) best = axis;
  }
  return best;
}

}  // namespace

Shape sizes_off_tiles(const TypicalCall& call) {
  Variation variation = call.typical();
  for (size_t axis = 0; axis < call.sizes.size(); ++axis) {
    const int64_t typical = call.sizes[axis].typical;
    for (const int64_t extra : {axis % 2 == 0 ? 3 : 5, 2, 8, 32, 0}) {
      variation.sizes[axis] = typical + (typical < kSmallestTile ? 0 : extra);
      if (variation.sizes[axis] == typical || call.try_make(variation)) break;
    }
  }
  return variation.sizes;
}

std::optional<Sized> with_size(const TypicalCall& call, Variation variation, size_t axis, SizeClass wanted) {
  std::optional<Case> made;
  int64_t tried = 0;
  for (const int64_t unit : {1, 2, 8, 32, 128}) {
    variation.sizes[axis] = round_up(wanted.size, unit);
    if (!made && std::exchange(tried, variation.sizes[axis]) != variation.sizes[axis])
      made = call.try_make(variation);
    if (made) break;
  }
  if (!made) return std::nullopt;
  int64_t work = work_of(*made, kProductsPerWork);
  std::vector<bool> is_fixed(variation.sizes.size());
  is_fixed[axis] = true;
  // Work is at best in proportion to each size, so it takes this many halvings at least.
  for (bool one_by_one = false; work > wanted.most_work;) {
    Variation smaller = variation;
    std::optional<size_t> halved;
    for (int64_t guess = work; guess > wanted.most_work && !(halved && one_by_one); guess /= 2) {
      const std::optional<size_t> next = axis_to_shrink(smaller.sizes, is_fixed);
      if (!next) break;
      halved = next;
      smaller.sizes[*next] = smaller.sizes[*next] < kSmallestTile
                                 ? smaller.sizes[*next] / 2
                                 : std::bit_floor(static_cast<uint64_t>(smaller.sizes[*next] - 1));
    }
    if (!halved) return std::nullopt;
    std::optional<Case> other = call.try_make(smaller);
    if (!other) {
      // Only a halving made alone shows which axis must stay.
      is_fixed[*halved] = std::exchange(one_by_one, true);
      continue;
    }
    variation = std::move(smaller);
    made = std::move(other);
    work = work_of(*made, kProductsPerWork);
  }
  made->tier = std::max(made->tier, wanted.tier);
  return Sized{std::move(variation), std::move(*made), work};
}

}  // namespace conform
