// How far off an output could be and still pass. It depends on the case alone, and on no backend.
#pragma once

#include <cmath>
#include <cstdint>
#include <mutex>
#include <span>

#include "harness/judge/tolerance.h"

namespace conform {

enum class Looseness : uint8_t {
  none,
  wide,       // Half the true value would pass.
  unbounded,  // Over 1% of the elements have no finite bound.
};

// Takes one output's blocks, from any threads.
class Sharpness {
 public:
  Sharpness(DType dtype, const Tolerance& tolerance) : dtype_(dtype), tolerance_(tolerance) {}

  void add(std::span<const double> values, std::span<const double> bounds);

  // The least share by which the whole output could not be scaled and pass. 0 if only exact values pass.
  [[nodiscard]] double share() const;
  [[nodiscard]] double unbounded_share() const {
    return static_cast<double>(unbounded_) / static_cast<double>(count_);
  }
  [[nodiscard]] Looseness looseness() const;
  // Whether every value is finite in the dtype.
  [[nodiscard]] bool is_finite() const { return is_finite_; }

 private:
  DType dtype_;
  Tolerance tolerance_;
  std::mutex mutex_;
  double least_ = INFINITY;
  int64_t count_ = 0;
  int64_t sized_ = 0;  // Those that count toward `least_`.
  int64_t unbounded_ = 0;
  bool is_finite_ = true;
};

}  // namespace conform
