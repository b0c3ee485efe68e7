// Magnitudes in f32, for the sums in a bound, which need few digits and are then twice as quick.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace conform {

// Products of four sizes in this range neither underflow nor, when summed, overflow.
inline constexpr double kLeastF32Size = 0x1p-30;
inline constexpr double kMostF32Size = 0x1p20;

// Resizes `out`, and fills it with the magnitudes or their squares. False if a value that is not zero lies
// outside the range above, or is NaN.
[[nodiscard]] bool sizes_in_f32(std::span<const double> values, std::vector<float>& out);
[[nodiscard]] bool squares_in_f32(std::span<const double> values, std::vector<float>& out);
void square_sizes(std::span<float> sizes);

// Lifts an f32 sum of positive terms over the exact one, if no term was rounded more often than this.
inline double f32_margin(int64_t roundings) { return 1 + static_cast<double>(roundings) * 0x1p-23; }

}  // namespace conform
