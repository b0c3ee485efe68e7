// Magnitudes in f32, for the sums in a bound, which need few digits and are then twice as quick.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "references/primitives/simd/gemm.h"

namespace conform {

// Products of four sizes in this range neither underflow nor, when summed, overflow.
inline constexpr double kLeastF32Size = 0x1p-30;
inline constexpr double kMostF32Size = 0x1p20;

enum class Power : uint8_t { first, second };

// Resizes `out`, and fills it with a power of the magnitudes. False if a value that is not zero lies outside
// the range above, or is NaN.
[[nodiscard]] bool sizes_in_f32(const std::vector<double>& values, Power power, std::vector<float>& out);
[[nodiscard]] bool sizes_in_f32(const std::vector<float>& values, Power power, std::vector<float>& out);
// Packs b as pack_panels does, and likewise that power of its sizes.
template <class Real>
[[nodiscard]] bool pack_with_sizes(const Gemm& gemm, const std::vector<Real>& b, bool is_transposed,
                                   Power power, std::vector<Real>& panels, std::vector<float>& sizes) {
  pack_panels(gemm, b.data(), is_transposed, panels);
  // Panels of f64 have another width.
  if constexpr (sizeof(Real) == sizeof(float)) return sizes_in_f32(panels, power, sizes);
  thread_local std::vector<float> dense;
  if (!sizes_in_f32(b, power, dense)) return false;
  pack_panels(gemm, dense.data(), is_transposed, sizes);
  return true;
}
void square_sizes(std::span<float> sizes);

// Lifts an f32 sum of positive terms over the exact one, if no term was rounded more often than this.
inline double f32_margin(int64_t roundings) { return 1 + static_cast<double>(roundings) * 0x1p-23; }

}  // namespace conform
