// How far off an output could be and still pass. It depends on the case alone, and on no backend.
#pragma once

#include <atomic>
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

// An element may be off by atol + rtol |value|, and by its bound if that counts.
struct SharpnessRule {
  double least_size;
  double most_size;
  double atol;
  double rtol;
  bool counts_bounds;
  bool may_be_exact;  // Where its bound is 0.
  bool is_whole;
};

struct SharpnessSums {
  double least = INFINITY;  // Of the shares by which an element may be off.
  int64_t unbounded = 0;
  bool has_sized = false;  // Some element counts toward `least`.
  bool is_finite = true;
};

// Takes one output's blocks, from any threads.
class Sharpness {
 public:
  Sharpness(DType dtype, const Tolerance& tolerance) : dtype_(dtype), tolerance_(tolerance) {}

  void add(std::span<const double> values, std::span<const double> bounds);

  // The least share by which the whole output could not be scaled and pass. 0 if only exact values pass.
  [[nodiscard]] double share() const;
  [[nodiscard]] double unbounded_share() const {
    return static_cast<double>(sums_.unbounded) / static_cast<double>(count_);
  }
  [[nodiscard]] Looseness looseness() const;
  // Whether every value is finite in the dtype.
  [[nodiscard]] bool is_finite() const { return sums_.is_finite; }

 private:
  DType dtype_;
  Tolerance tolerance_;
  std::mutex mutex_;
  int64_t count_ = 0;
  SharpnessSums sums_;
  std::atomic<double> least_ = INFINITY;  // That of sums_, to read without the lock.
};

}  // namespace conform
