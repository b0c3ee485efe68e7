#include "harness/judge/sharpness.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include <fmt/format.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "harness/judge/sharpness.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {

namespace {

// Whether the elements are all finite and bounded, and none is as sharp as `least`.
bool change_nothing(const double* values, const double* bounds, int64_t count, SharpnessRule rule,
                    double least) {
  const hn::ScalableTag<double> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  if (count < lanes || !rule.counts_bounds) return false;
  const auto slope = hn::Set(d, rule.rtol - least * (1 + 0x1p-40));
  auto total = hn::Zero(d), largest = total;
  auto least_bound = hn::Set(d, HUGE_VAL), least_room = least_bound;
  ReadAhead& ahead = ReadAhead::of_thread();
  for (int64_t end = lanes; end < count + lanes; end += lanes) {
    if (end % 32 == 0) ahead.fetch<2>();
    const int64_t i = std::min(end, count) - lanes;
    const auto size = hn::Abs(hn::LoadU(d, values + i));
    const auto bound = hn::LoadU(d, bounds + i);
    const auto room = hn::MulAdd(slope, size, bound);
    total = hn::Add(total, room);
    largest = hn::Max(largest, size);
    least_bound = hn::Min(least_bound, bound);
    least_room = hn::Min(least_room, room);
  }
  const auto all_over = [&](auto x, double limit)
                            HWY_ATTR { return hn::AllTrue(d, hn::Gt(x, hn::Set(d, limit))); };
  return std::isfinite(hn::GetLane(hn::SumOfLanes(d, total))) &&
         all_over(hn::Neg(largest), -rule.most_size) &&
         (least == 0 || (all_over(least_bound, 0) && all_over(least_room, -rule.atol)));
}

}  // namespace

// `least` is that of earlier blocks.
SharpnessSums sharpness_simd(const double* values, const double* bounds, int64_t count, SharpnessRule rule,
                             double least) {
  SharpnessSums sums;
  if (least < HUGE_VAL && change_nothing(values, bounds, count, rule, least)) return sums;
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
      HWY_DYNAMIC_DISPATCH(sharpness_simd)(values.data(), bounds.data(), std::ssize(values), rule, least_);
  // With 32 bits, ties lie clearly over it and can be passed over, yet the order of the blocks does not show.
  const auto least = std::bit_cast<double>(std::bit_cast<uint64_t>(sums.least) >> 20 << 20);
  const std::lock_guard lock(mutex_);
  count_ += std::ssize(values);
  sums_ = {std::min(sums_.least, least), sums_.unbounded + sums.unbounded, sums_.has_sized || sums.has_sized,
           sums_.is_finite && sums.is_finite};
  least_ = sums_.least;
}

double Sharpness::share() const {
  if (!sums_.has_sized && (count_ == 0 || sums_.unbounded < count_)) return 0;
  // So that 0.1 does not show the bits that it lost.
  const std::string digits = fmt::format("{:.8g}", sums_.least);
  double share = sums_.least;
  std::from_chars(digits.data(), digits.data() + digits.size(), share);
  return share;
}

Looseness Sharpness::looseness() const {
  if (100 * sums_.unbounded > count_) return Looseness::unbounded;
  return share() >= 0.5 ? Looseness::wide : Looseness::none;
}

}  // namespace conform
#endif
