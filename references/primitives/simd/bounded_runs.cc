#include "references/primitives/simd/bounded_runs.h"

#include "references/primitives/bounded.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/primitives/simd/bounded_runs.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

template <class D, class V>
HWY_INLINE void load_lanes(D d, const BoundedRun& x, int64_t i, V& value, V& error, V& typical) {
  value = hn::LoadU(d, x.value + i);
  error = hn::Abs(hn::LoadU(d, x.error + i));
  typical = hn::Abs(hn::LoadU(d, x.typical + i));
}

// As `bounded`.
template <class D, class V>
HWY_INLINE void settle_lanes(D d, V& error, V& typical) {
  error = hn::Min(error, hn::Mul(typical, hn::Set(d, kDeviations)));
  typical = hn::Min(typical, error);
}

// As `with_error`.
template <class D, class V>
HWY_INLINE void add_error_to_lanes(D d, V most, V& error, V& typical) {
  const auto spread = hn::Mul(most, hn::Set(d, std::numbers::inv_sqrt3));
  const auto root = hn::Sqrt(hn::Add(hn::Mul(typical, typical), hn::Mul(spread, spread)));
  error = hn::Add(error, most);
  typical = hn::Max(root, hn::Max(typical, spread));
  settle_lanes(d, error, typical);
}

template <class D, class V>
HWY_INLINE bool are_within(D d, V value, V error, double largest) {
  return hn::AllTrue(d, hn::Le(hn::Add(hn::Abs(value), error), hn::Set(d, largest)));
}

template <class D, class V>
HWY_INLINE void finish_lanes(D d, V value, V error, V typical, const AddedError& added,
                             const Planes<double>& out, int64_t i) {
  using Keeps = AddedError::Keeps;
  if (added.keeps != Keeps::everything) {
    const auto size = hn::Abs(value);
    const auto share = hn::Set(d, added.share);
    auto stays = hn::Eq(error, hn::Zero(d));
    if (added.keeps == Keeps::zeros) stays = hn::And(stays, hn::Eq(size, hn::Zero(d)));
    if (added.keeps == Keeps::whole_numbers) {
      stays = hn::And(stays,
                      hn::And(hn::Eq(size, hn::Trunc(size)), hn::Le(hn::Mul(size, share), hn::Set(d, 1.0))));
    }
    const auto reach = hn::Add(size, hn::Mul(error, hn::Set(d, added.of_error)));
    add_error_to_lanes(d, hn::IfThenZeroElse(stays, hn::Add(hn::Mul(share, reach), hn::Set(d, added.floor))),
                       error, typical);
  }
  hn::StoreU(value, d, out.value + i);
  hn::StoreU(error, d, out.error + i);
  hn::StoreU(typical, d, out.typical + i);
}

}  // namespace

bool round_run_simd(BoundedRun x, int64_t count, AddedError added, Planes<double> out) {
  bool is_plain = true;
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    auto value = hn::Zero(d), error = value, typical = value;
    load_lanes(d, x, i, value, error, typical);
    is_plain &= are_within(d, value, error, added.largest);
    finish_lanes(d, value, error, typical, added, out, i);
  });
  return is_plain;
}

bool store_run_simd(BoundedRun x, int64_t count, const FloatFormat& format, Planes<double> out) {
  const double largest = format.largest();
  const double smallest_normal = std::ldexp(1.0, format.min_exponent);
  const double unit = format.unit_roundoff();
  bool is_plain = true;
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    auto value = hn::Zero(d), error = value, typical = value;
    load_lanes(d, x, i, value, error, typical);
    is_plain &= are_within(d, value, error, largest);
    const auto exponent = hn::BitCast(d, hn::Set(hn::RebindToUnsigned<decltype(d)>(), uint64_t{0x7ff} << 52));
    const auto binade =
        hn::Max(hn::And(hn::Add(hn::Abs(value), error), exponent), hn::Set(d, smallest_normal));
    const auto half_ulp = hn::Mul(binade, hn::Set(d, unit));
    const auto is_exact = hn::Eq(error, hn::Zero(d));
    add_error_to_lanes(d, half_ulp, error, typical);
    if (!hn::AllFalse(d, is_exact)) {
      const auto ulp = hn::Add(half_ulp, half_ulp);
      const auto lost = hn::Abs(hn::Sub(hn::Mul(hn::Round(hn::Div(value, ulp)), ulp), value));
      error = hn::IfThenElse(is_exact, lost, error);
      typical = hn::IfThenElse(is_exact, lost, typical);
    }
    finish_lanes(d, value, error, typical, {.keeps = AddedError::Keeps::everything, .largest = largest}, out,
                 i);
  });
  return is_plain;
}

bool add_runs_simd(BoundedRun a, BoundedRun b, double sign, int64_t count, AddedError added,
                   Planes<double> out) {
  bool is_plain = true;
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    auto x = hn::Zero(d), x_error = x, x_typical = x, y = x, y_error = x, y_typical = x;
    load_lanes(d, a, i, x, x_error, x_typical);
    load_lanes(d, b, i, y, y_error, y_typical);
    const auto value = hn::Add(x, hn::Mul(y, hn::Set(d, sign)));
    auto error = hn::Add(x_error, y_error);
    auto typical = hn::Add(x_typical, y_typical);
    is_plain &= are_within(d, value, error, added.largest);
    settle_lanes(d, error, typical);
    finish_lanes(d, value, error, typical, added, out, i);
  });
  return is_plain;
}

bool multiply_runs_simd(BoundedRun a, BoundedRun b, int64_t count, AddedError added, Planes<double> out) {
  bool is_plain = true;
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    auto x = hn::Zero(d), x_error = x, x_typical = x, y = x, y_error = x, y_typical = x;
    load_lanes(d, a, i, x, x_error, x_typical);
    load_lanes(d, b, i, y, y_error, y_typical);
    const auto value = hn::Mul(x, y);
    const auto reach = hn::Add(hn::Abs(y), y_error);
    auto error = hn::Add(hn::Mul(x_error, reach), hn::Mul(y_error, hn::Abs(x)));
    auto typical = hn::Add(hn::Mul(x_typical, reach), hn::Mul(y_typical, hn::Abs(x)));
    // An infinite error makes this one infinite or NaN.
    is_plain &= are_within(d, value, error, added.largest);
    settle_lanes(d, error, typical);
    finish_lanes(d, value, error, typical, added, out, i);
  });
  return is_plain;
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(round_run_simd);
HWY_EXPORT(store_run_simd);
HWY_EXPORT(add_runs_simd);
HWY_EXPORT(multiply_runs_simd);

bool round_run(const BoundedRun& x, int64_t count, const AddedError& added, const Planes<double>& out) {
  return HWY_DYNAMIC_DISPATCH(round_run_simd)(x, count, added, out);
}

bool store_run(const BoundedRun& x, int64_t count, const FloatFormat& format, const Planes<double>& out) {
  return HWY_DYNAMIC_DISPATCH(store_run_simd)(x, count, format, out);
}

bool add_runs(const BoundedRun& a, const BoundedRun& b, double sign, int64_t count, const AddedError& added,
              const Planes<double>& out) {
  return HWY_DYNAMIC_DISPATCH(add_runs_simd)(a, b, sign, count, added, out);
}

bool multiply_runs(const BoundedRun& a, const BoundedRun& b, int64_t count, const AddedError& added,
                   const Planes<double>& out) {
  return HWY_DYNAMIC_DISPATCH(multiply_runs_simd)(a, b, count, added, out);
}

}  // namespace conform
#endif
