#include "references/primitives/simd/function_runs.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/primitives/simd/function_runs.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "references/primitives/simd/bounded-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

// Within 2e-14, in half the steps of hn::Exp. It is rubbish unless |x| <= 700.
template <class D, class V>
HWY_INLINE V moderate_exp(D d, V x) {
  // Adding this leaves a whole number in the low bits.
  const V magic = hn::Set(d, 0x1.8p52);
  const V shifted = hn::MulAdd(x, hn::Set(d, std::numbers::log2e), magic);
  const V twos = hn::Sub(shifted, magic);
  const V r = hn::NegMulAdd(twos, hn::Set(d, 0x1.a39ef35793c76p-33),
                            hn::NegMulAdd(twos, hn::Set(d, 0x1.62e42feep-1), x));
  const V square = hn::Mul(r, r);
  const auto pair = [&](double factorial, double next) HWY_ATTR {
    return hn::MulAdd(r, hn::Set(d, 1 / (factorial * next)), hn::Set(d, 1 / factorial));
  };
  const V high = hn::MulAdd(square, hn::MulAdd(square, pair(3628800, 11), pair(40320, 9)), pair(720, 7));
  const V low = hn::MulAdd(square, hn::MulAdd(square, pair(24, 5), pair(2, 3)), pair(1, 1));
  const V series = hn::MulAdd(hn::Mul(square, hn::Mul(square, square)), high, low);
  const hn::RebindToUnsigned<D> du;
  return hn::BitCast(d, hn::Add(hn::BitCast(du, series), hn::ShiftLeft<52>(hn::BitCast(du, shifted))));
}

// Where neither e^x nor e^-x leaves f64's normal range.
template <class F>
HWY_INLINE void map_moderate(double* values, int64_t count, const F& f) {
  for_each_vector<double>(count, [=](auto d, int64_t i) HWY_ATTR {
    const auto x = hn::LoadU(d, values + i);
    const auto fits = hn::Le(hn::Abs(x), hn::Set(d, 700.0));
    hn::StoreU(hn::IfThenElse(fits, f(d, x), splat(d, NAN)), d, values + i);
  });
}

}  // namespace

void exp_simd(double* values, int64_t count) {
  map_moderate(values, count, [](auto d, auto x) HWY_ATTR { return moderate_exp(d, x); });
}

void sigmoid_simd(double* values, int64_t count) {
  map_moderate(values, count, [](auto d, auto x) HWY_ATTR {
    return hn::Div(hn::Set(d, 1.0), hn::Add(hn::Set(d, 1.0), moderate_exp(d, hn::Neg(x))));
  });
}

void tanh_simd(double* values, int64_t count) {
  for_each_vector<double>(count, [=](auto d, int64_t i) HWY_ATTR {
    const auto x = hn::LoadU(d, values + i);
    hn::StoreU(hn::IfThenElse(hn::Eq(x, x), hn::Tanh(d, x), x), d, values + i);
  });
}

bool function_run_simd(FunctionOnRuns f, BoundedRun x, int64_t count, FunctionError own, Planes<double> out) {
  // The ends of each interval wait in the result's other two planes.
  bool is_exact = true;
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    const auto value = hn::LoadU(d, x.value + i);
    const auto error = hn::Abs(hn::LoadU(d, x.error + i));
    const auto is_zero = hn::Eq(error, hn::Zero(d));
    is_exact &= hn::AllTrue(d, is_zero);
    const auto low = hn::Sub(value, error);
    store_lanes(d, value, own.is_from_zero_up ? hn::Max(low, hn::Zero(d)) : low, hn::Add(value, error), out,
                i);
  });
  f(out.value, count);
  if (!is_exact) {
    if (!own.grows_faster) f(out.error, count);
    f(out.typical, count);
  }
  return all_of_vectors<double>(count, [=](auto d, int64_t i) HWY_ATTR {
    auto given = hn::Zero(d), given_error = given, given_typical = given, error = given, typical = given;
    load_lanes(d, x, i, given, given_error, given_typical);
    const auto value = hn::LoadU(d, out.value + i);
    const auto has_error = hn::Gt(given_error, hn::Zero(d));
    auto is_plain = are_within(d, value, hn::Add(hn::Abs(given), given_error), kLargestDouble);
    if (!is_exact) {
      const auto above = hn::Abs(hn::Sub(hn::LoadU(d, out.typical + i), value));
      const auto below = own.grows_faster ? above : hn::Abs(hn::Sub(hn::LoadU(d, out.error + i), value));
      is_plain = hn::And(is_plain, are_within(d, below, above, kLargestDouble));
      error = hn::IfThenElseZero(has_error, hn::Max(below, above));
      typical = hn::IfThenElseZero(has_error, hn::Mul(error, hn::Div(given_typical, given_error)));
      settle_lanes(d, error, typical);
    }
    const auto share = hn::Min(hn::MulAdd(hn::Set(d, own.growing), hn::Abs(given), hn::Set(d, own.relative)),
                               hn::Set(d, own.most_relative));
    const auto most = hn::MulAdd(share, hn::Add(hn::Abs(value), error), hn::Set(d, own.absolute));
    const auto stays = hn::AndNot(has_error, hn::And(hn::Eq(value, hn::Zero(d)), hn::Eq(given, hn::Zero(d))));
    add_error_to_lanes(d, hn::IfThenZeroElse(stays, most), error, typical);
    store_lanes(d, value, error, typical, out, i);
    return is_plain;
  });
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(exp_simd);
HWY_EXPORT(sigmoid_simd);
HWY_EXPORT(tanh_simd);
HWY_EXPORT(function_run_simd);

FunctionOnRuns function_on_runs(std::string_view name) {
  if (name == "exp")
    return [](double* values, int64_t count) { HWY_DYNAMIC_DISPATCH(exp_simd)(values, count); };
  if (name == "sigmoid")
    return [](double* values, int64_t count) { HWY_DYNAMIC_DISPATCH(sigmoid_simd)(values, count); };
  if (name == "tanh")
    return [](double* values, int64_t count) { HWY_DYNAMIC_DISPATCH(tanh_simd)(values, count); };
  return nullptr;
}

bool function_run(FunctionOnRuns f, const BoundedRun& x, int64_t count, const FunctionError& own,
                  const Planes<double>& out) {
  return HWY_DYNAMIC_DISPATCH(function_run_simd)(f, x, count, own, out);
}

}  // namespace conform
#endif
