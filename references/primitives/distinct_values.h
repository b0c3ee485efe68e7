// The distinct values in a range of a 16-bit tensor, and a result for each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "references/primitives/simd/bounded_runs.h"
#include "references/tensor/tensor.h"

namespace conform::primitive {

class DistinctValues {
 public:
  // Whether so many elements are likely to have each value several times.
  static bool are_few(DType dtype, int64_t count);

  // Precondition: are_few. A thread may hold only one at a time.
  DistinctValues(const TensorReader& tensor, int64_t first, int64_t count);

  [[nodiscard]] std::span<const double> values() const { return values_; }
  // `first` counts the values.
  void set_results(int64_t first, int64_t count, const BoundedRun& results);
  // `first` counts the elements of the range.
  void look_up(int64_t first, int64_t count, const Planes<double>& out) const;

 private:
  std::vector<std::byte> buffer_;
  const uint16_t* codes_;  // Of the elements.
  uint16_t* places_;       // Of each code's value.
  std::vector<double> values_;
  std::vector<double> results_;  // Three planes.
};

}  // namespace conform::primitive
