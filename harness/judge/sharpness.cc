#include "harness/judge/sharpness.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "harness/judge/sharpness.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {

SharpnessSums sharpness_simd(const double* values, const double* bounds, int64_t count, SharpnessRule rule) {
  SharpnessSums sums;
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    const auto zero = hn::Zero(d);
    const auto size = hn::Abs(hn::LoadU(d, values + i));
    const auto bound = hn::LoadU(d, bounds + i);
    const auto fits = hn::Le(size, hn::Set(d, rule.most_size));
    const auto is_unbounded = hn::Eq(bound, hn::Set(d, HUGE_VAL));
    auto allowed = hn::MulAdd(hn::Set(d, rule.rtol), size, hn::Set(d, rule.atol));
    if (rule.counts_bounds) allowed = hn::Add(allowed, bound);
    if (rule.may_be_exact) allowed = hn::IfThenZeroElse(hn::Eq(bound, zero), allowed);
    const auto is_sharper = hn::Lt(allowed, hn::Mul(hn::Set(d, sums.least), size));
    // Most vectors change nothing.
    if (sums.has_sized && hn::AllTrue(d, hn::AndNot(hn::Or(is_sharper, is_unbounded), fits))) return;
    sums.is_finite &= hn::AllTrue(d, fits);
    sums.unbounded += static_cast<int64_t>(hn::CountTrue(d, is_unbounded));
    // Zeros, infinities and NaNs have no size to be off by. A whole number that is in doubt has.
    auto is_sized = hn::And(fits, hn::Gt(size, hn::Set(d, rule.least_size)));
    if (rule.is_whole) is_sized = hn::Or(is_sized, hn::Gt(bound, zero));
    is_sized = hn::AndNot(is_unbounded, is_sized);
    sums.has_sized |= !hn::AllFalse(d, is_sized);
    const auto shares =
        hn::IfThenElse(hn::And(is_sized, is_sharper), hn::Div(allowed, size), hn::Set(d, sums.least));
    sums.least = hn::GetLane(hn::MinOfLanes(d, shares));
  });
  return sums;
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(sharpness_simd);

void Sharpness::add(std::span<const double> values, std::span<const double> bounds) {
  const FloatFormat* format = row_of(dtype_).format;
  const double least_size = format != nullptr ? format->smallest_subnormal() / 2 : 0;
  const double most_size =
      format != nullptr ? format->largest() * (1 + format->unit_roundoff() / 2) : INFINITY;
  const double steps = format != nullptr ? 1 + 2 * tolerance_.ulps : 0;
  const FixedTolerance own{.atol = format != nullptr ? steps * least_size : tolerance_.ulps,
                           .rtol = format != nullptr ? steps * format->unit_roundoff() : 0};
  const auto [atol, rtol] = tolerance_.fixed.value_or(own);
  const SharpnessRule rule{.least_size = least_size,
                           .most_size = most_size,
                           .atol = atol,
                           .rtol = rtol,
                           .counts_bounds = !tolerance_.fixed || format == nullptr,
                           .may_be_exact = !tolerance_.fixed && tolerance_.ulps == 0,
                           .is_whole = format == nullptr};
  const SharpnessSums sums =
      HWY_DYNAMIC_DISPATCH(sharpness_simd)(values.data(), bounds.data(), std::ssize(values), rule);
  const std::lock_guard lock(mutex_);
  count_ += std::ssize(values);
  sums_ = {std::min(sums_.least, sums.least), sums_.unbounded + sums.unbounded,
           sums_.has_sized || sums.has_sized, sums_.is_finite && sums.is_finite};
}

double Sharpness::share() const {
  return sums_.has_sized || (count_ > 0 && sums_.unbounded == count_) ? sums_.least : 0;
}

Looseness Sharpness::looseness() const {
  if (100 * sums_.unbounded > count_) return Looseness::unbounded;
  return share() >= 0.5 ? Looseness::wide : Looseness::none;
}

}  // namespace conform
#endif
