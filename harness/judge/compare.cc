#include "harness/judge/compare.h"

#include <algorithm>
#include <cmath>

#include "references/tensor/read_ahead.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "harness/judge/compare.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

struct Grid {
  double smallest_normal;
  double largest;
  double half_ulp_of_one;  // 0 for an integer dtype.
};

template <class D, class V>
HWY_INLINE V power_of_two_under(D d, V value) {
  return hn::And(value, hn::BitCast(d, hn::Set(hn::RebindToUnsigned<D>(), uint64_t{0x7ff} << 52)));
}

// Screens whole vectors from `begin`, and returns where it stopped.
template <class D>
int64_t screen_vectors(D d, const double* got, const double* exact, const double* bounds, int64_t begin,
                       int64_t end, const Grid grid, bool with_rms, Screen& screen) {
  const auto zero = hn::Zero(d);
  const auto one = hn::Set(d, 1.0);
  const auto largest = hn::Set(d, grid.largest);
  auto ratio = hn::Set(d, screen.ratio);
  auto rms_sum = zero;
  auto rms_count = zero;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  ReadAhead& ahead = ReadAhead::of_thread();
  int64_t i = begin;
  for (; i + lanes <= end; i += lanes) {
    if (i % 32 == 0) ahead.fetch<2>();
    const auto value = hn::LoadU(d, exact + i);
    const auto bound = hn::LoadU(d, bounds + i);
    const auto error = hn::Abs(hn::Sub(hn::LoadU(d, got + i), value));
    const auto reach = hn::Add(hn::Abs(value), bound);
    const auto half_ulp = hn::Mul(hn::Max(power_of_two_under(d, reach), hn::Set(d, grid.smallest_normal)),
                                  hn::Set(d, grid.half_ulp_of_one));
    const auto excess = hn::Sub(error, half_ulp);
    const auto has_bound = hn::Gt(bound, zero);
    // Most elements are no worse than an earlier one. Every comparison with NaN is false.
    const auto fits = hn::Le(reach, largest);
    if (!hn::AllTrue(d, hn::And(hn::And(has_bound, fits), hn::Le(excess, hn::Mul(ratio, bound))))) {
      const auto signs = hn::And(hn::Xor(hn::LoadU(d, got + i), value), bound);  // See kKeepsBits.
      const auto is_equal = hn::And(hn::Eq(error, zero), hn::Gt(hn::CopySign(one, signs), zero));
      const auto within = hn::Or(hn::And(has_bound, hn::Le(excess, bound)), is_equal);
      if (!hn::AllTrue(d, hn::And(within, fits))) {
        screen.all_pass = false;
        return end;
      }
      if (!hn::AllFalse(d, has_bound))
        ratio = hn::Max(ratio, hn::IfThenElseZero(has_bound, hn::Div(excess, bound)));
    }
    if (!with_rms) continue;
    const auto variance = hn::MulAdd(hn::Mul(half_ulp, half_ulp), hn::Set(d, 1.0 / 3),
                                     hn::Mul(hn::Mul(bound, bound), hn::Set(d, 1.0 / 64)));
    rms_sum = hn::Add(rms_sum, hn::IfThenElseZero(has_bound, hn::Div(hn::Mul(error, error), variance)));
    rms_count = hn::Add(rms_count, hn::IfThenElseZero(has_bound, one));
  }
  screen.ratio = std::max(screen.ratio, hn::GetLane(hn::MaxOfLanes(d, ratio)));
  screen.rms_sum += hn::GetLane(hn::SumOfLanes(d, rms_sum));
  screen.rms_count += static_cast<int64_t>(hn::GetLane(hn::SumOfLanes(d, rms_count)));
  return i;
}

// Likewise.
template <class D>
int64_t add_outward_errors(D d, const double* got, const double* exact, int64_t begin, int64_t end,
                           double least, double ulp_of_one, OutwardErrors& errors) {
  const auto one = hn::Set(d, 1.0);
  auto total = hn::Zero(d);
  auto count = total;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  int64_t i = begin;
  for (; i + lanes <= end; i += lanes) {
    const auto value = hn::LoadU(d, exact + i);
    const auto counts = hn::Ge(hn::Abs(value), hn::Set(d, least));
    const auto ulp = hn::CopySignToAbs(hn::Mul(power_of_two_under(d, value), hn::Set(d, ulp_of_one)), value);
    const auto outward = hn::Div(hn::Sub(hn::LoadU(d, got + i), value), ulp);
    total = hn::Add(total, hn::IfThenElseZero(counts, hn::Min(hn::Max(outward, hn::Neg(one)), one)));
    count = hn::Add(count, hn::IfThenElseZero(counts, one));
  }
  errors.total += hn::GetLane(hn::SumOfLanes(d, total));
  errors.count += static_cast<int64_t>(hn::GetLane(hn::SumOfLanes(d, count)));
  return i;
}

}  // namespace

OutwardErrors outward_errors_simd(const double* got, const double* exact, int64_t count, double least,
                                  double ulp_of_one) {
  OutwardErrors errors;
  const int64_t done =
      add_outward_errors(hn::ScalableTag<double>(), got, exact, 0, count, least, ulp_of_one, errors);
  add_outward_errors(hn::CappedTag<double, 1>(), got, exact, done, count, least, ulp_of_one, errors);
  return errors;
}

Screen screen_simd(const double* got, const double* exact, const double* bounds, int64_t count, DType dtype,
                   bool with_rms, double least_ratio) {
  Grid grid{1, 0x1p32, 0};
  if (is_float(dtype)) {
    const FloatFormat& format = format_of(dtype);
    grid = {std::ldexp(1.0, format.min_exponent), format.largest(), format.unit_roundoff()};
  }
  Screen screen{.all_pass = true, .ratio = least_ratio};
  const int64_t done =
      screen_vectors(hn::ScalableTag<double>(), got, exact, bounds, 0, count, grid, with_rms, screen);
  screen_vectors(hn::CappedTag<double, 1>(), got, exact, bounds, done, count, grid, with_rms, screen);
  return screen;
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(screen_simd);
HWY_EXPORT(outward_errors_simd);

namespace {

ElementVerdict within(double distance, double free, double allowance) {
  const bool passes = distance - free <= allowance;
  const double excess = std::max(distance - free, 0.0);
  if (passes) return {true, free + allowance, excess > 0 ? excess / allowance : 0};
  return {false, free + allowance, std::isfinite(excess) && allowance > 0 ? excess / allowance : INFINITY};
}

ElementVerdict only_if(bool passes) { return {passes, 0, passes ? 0 : INFINITY}; }

ElementVerdict judge_fixed(double got, double exact, double bound, DType dtype, const FixedTolerance& fixed) {
  const double expected = is_float(dtype) ? format_of(dtype).round(exact) : exact;
  if (std::isinf(expected)) return only_if(got == expected);
  return within(std::abs(got - expected), is_float(dtype) ? 0 : bound,
                fixed.atol + fixed.rtol * std::abs(expected));
}

}  // namespace

ElementVerdict judge_element(double got, double exact, double bound, DType dtype,
                             const Tolerance& tolerance) {
  if (std::isinf(bound)) return {true, INFINITY, 0};
  if (std::isnan(exact)) return only_if(std::isnan(got));
  if (std::isinf(exact)) return only_if(got == exact);
  if (tolerance.fixed) return judge_fixed(got, exact, bound, dtype, *tolerance.fixed);
  if (!is_float(dtype)) return within(std::abs(got - exact), bound, tolerance.ulps);

  const FloatFormat& format = format_of(dtype);
  const double ulp = format.ulp(std::abs(exact) + bound);
  const double allowance = bound + tolerance.ulps * ulp;
  if (allowance == 0)
    return only_if(got == format.round(exact) &&
                   (!std::signbit(bound) || std::signbit(got) == std::signbit(exact)));
  if (std::isinf(got) && format.round(exact + std::copysign(allowance, got)) == got)
    return {true, ulp / 2 + allowance, 0};
  return within(std::abs(got - exact), ulp / 2, allowance);
}

Screen screen_block(const double* got, std::span<const double> exact, const double* bounds, DType dtype,
                    bool with_rms, double least_ratio) {
  return HWY_DYNAMIC_DISPATCH(screen_simd)(got, exact.data(), bounds, std::ssize(exact), dtype, with_rms,
                                           least_ratio);
}

OutwardErrors outward_errors(const double* got, std::span<const double> exact, double least,
                             const FloatFormat& format) {
  return HWY_DYNAMIC_DISPATCH(outward_errors_simd)(got, exact.data(), std::ssize(exact), least,
                                                   2 * format.unit_roundoff());
}

}  // namespace conform
#endif
