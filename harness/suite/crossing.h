// Crossing axes pairwise. A point has one value index per axis.
#pragma once

#include <cstddef>
#include <vector>

namespace conform {

using Points = std::vector<std::vector<size_t>>;

// Enough points that each value of each axis meets each value of each other. They depend on the sizes
// alone. Case ids come from them, so the algorithm must never change.
// Preconditions: there are two axes or more, and no size is 0.
Points pairwise_points(const std::vector<size_t>& sizes);

}  // namespace conform
