#include "references/operators/sampler.h"

#include <algorithm>
#include <bit>

namespace conform {

int64_t Sampler::between(int64_t least, int64_t most) {
  return least + static_cast<int64_t>(bits_() % static_cast<uint64_t>(most - least + 1));
}

int64_t Sampler::extent(int64_t most) {
  const int64_t percentile = between(1, 100);
  if (percentile <= 2) return 0;
  if (percentile <= 12 || most <= 1) return 1;
  if (percentile <= 45 || most < 8) return between(2, std::min<int64_t>(most, 7));
  const int64_t tile =
      int64_t{1} << between(3, static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(most))) - 1);
  if (percentile > 85) return between(tile, std::min(2 * tile, most));
  const int64_t tiles = std::min(pick({1, 1, 1, 2, 3}) * tile, most / tile * tile);
  return std::min(tiles + pick({-1, 0, 0, 1}), most);
}

Shape Sampler::shape(int64_t rank, int64_t most) {
  Shape extents;
  for (int64_t axis = 0; axis < rank; ++axis) {
    extents.push_back(extent(most));
    most /= std::max<int64_t>(extents.back(), 1);
  }
  // Equal extents hide a swap of axes from validation.
  if (rank > 1 && chance(10)) extents[0] = extents[1] = std::min(extents[0], extents[1]);
  // The first drawn had the most room.
  shuffle(extents);
  return extents;
}

Shape Sampler::product_extents() {
  if (!chance(8)) return shape(3, 16 * element_limit());
  Shape extents(3);
  const bool are_whole = chance(50);
  for (int64_t& extent : extents) extent = pick({64, 64, 128, 192});
  for (int64_t& extent : extents) extent += are_whole ? 0 : pick({-1, 0, 1, 16});
  return extents;
}

Shape Sampler::shape_of_rank(int64_t least, int64_t most) {
  // Ranks past four are rare in models, and leave little room for each extent.
  const int64_t rank = between(least, chance(85) ? std::clamp<int64_t>(4, least, most) : most);
  return shape(rank, element_limit());
}

int64_t Sampler::element_limit() { return chance(6) ? 300'000 : pick({300, 5000, 5000, 40'000}); }

int64_t Sampler::spelled_axis(size_t axis, size_t rank) {
  return static_cast<int64_t>(axis) - (chance(30) ? static_cast<int64_t>(rank) : 0);
}

Shape Sampler::broadcastable_to(Shape shape) {
  for (int64_t& extent : shape) extent = chance(35) ? 1 : extent;
  if (chance(30)) shape.erase(shape.begin(), shape.begin() + between(0, std::ssize(shape)));
  return shape;
}

DType Sampler::any_dtype() {
  std::vector<DType> dtypes;
  for (const DTypeRow& row : kDTypeTable) {
    if (row.in_first_release) dtypes.push_back(row.dtype);
  }
  return dtypes[index(dtypes.size())];
}

FillSpec Sampler::arithmetic_fill() {
  return fill({"normal", "normal", "normal", "uniform", {"uniform", {0.25, 2}}, "exact", {"exact", {3}}});
}

}  // namespace conform
