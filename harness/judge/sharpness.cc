#include "harness/judge/sharpness.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "harness/judge/sharpness.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {

// Whether some element is unbounded, is NaN or over `most`, or has under `share` of its size as its bound.
bool may_be_sharper_simd(const double* values, const double* bounds, int64_t count, double share,
                         double most) {
  bool may_be = false;
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    const auto bound = hn::LoadU(d, bounds + i);
    const auto is_sharper = hn::Lt(bound, hn::Mul(hn::Set(d, share), hn::Abs(hn::LoadU(d, values + i))));
    may_be |= !hn::AllFalse(d, hn::Or(is_sharper, hn::Eq(bound, hn::Set(d, HUGE_VAL)))) ||
              !hn::AllTrue(d, hn::Le(hn::Abs(hn::LoadU(d, values + i)), hn::Set(d, most)));
  });
  return may_be;
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(may_be_sharper_simd);

void Sharpness::add(std::span<const double> values, std::span<const double> bounds) {
  const FloatFormat* format = row_of(dtype_).format;
  const double least_size = format != nullptr ? format->smallest_subnormal() / 2 : 0;
  const double most_size =
      format != nullptr ? format->largest() * (1 + format->unit_roundoff() / 2) : INFINITY;
  const double steps = format != nullptr ? 1 + 2 * tolerance_.ulps : 0;
  const FixedTolerance own{.atol = format != nullptr ? steps * least_size : tolerance_.ulps,
                           .rtol = format != nullptr ? steps * format->unit_roundoff() : 0};
  const auto [atol, rtol] = tolerance_.fixed.value_or(own);
  const bool counts_bounds = !tolerance_.fixed || format == nullptr;
  const bool may_be_exact = !tolerance_.fixed && tolerance_.ulps == 0;
  double least = INFINITY;
  int64_t sized = 0;
  int64_t unbounded = 0;
  bool is_finite = true;
  for (size_t i = 0; i < values.size(); ++i) {
    // Most runs of elements cannot lower the least share by a tenth, which is as closely as it is reported.
    constexpr size_t kRun = 64;
    if (i % kRun == 0 && may_be_exact && least < 0.25 && i + kRun <= values.size() &&
        !HWY_DYNAMIC_DISPATCH(may_be_sharper_simd)(&values[i], &bounds[i], kRun,
                                                   least == 0 ? 0 : std::max(0.9 * least - rtol, 0x1p-80),
                                                   most_size)) {
      i += kRun - 1;
      continue;
    }
    const double size = std::abs(values[i]);
    is_finite &= size <= most_size;
    if (std::isinf(bounds[i])) {
      ++unbounded;
    } else if ((size > least_size && size <= most_size) || (format == nullptr && bounds[i] > 0)) {
      // Zeros, infinities and NaNs have no size to be off by. A whole number that is in doubt has.
      ++sized;
      const double allowed =
          bounds[i] == 0 && may_be_exact ? 0 : atol + rtol * size + (counts_bounds ? bounds[i] : 0);
      if (allowed < least * size) least = allowed / size;
    }
  }
  const std::lock_guard lock(mutex_);
  least_ = std::min(least_, least);
  count_ += std::ssize(values);
  sized_ += sized;
  unbounded_ += unbounded;
  is_finite_ &= is_finite;
}

double Sharpness::share() const { return sized_ > 0 || (count_ > 0 && unbounded_ == count_) ? least_ : 0; }

Looseness Sharpness::looseness() const {
  if (100 * unbounded_ > count_) return Looseness::unbounded;
  return share() >= 0.5 ? Looseness::wide : Looseness::none;
}

}  // namespace conform
#endif
