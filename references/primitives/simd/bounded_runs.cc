#include "references/primitives/simd/bounded_runs.h"

#include "references/primitives/bounded.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/primitives/simd/bounded_runs.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/primitives/simd/bounded-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

// Adds the error and stores the lanes. Returns those that the plain rule would treat alike.
template <bool kSettles, class D, class V>
HWY_INLINE auto finish_lanes(D d, V value, V error, V typical, const AddedError& added,
                             const Planes<double>& out, int64_t i) {
  using Keeps = AddedError::Keeps;
  const auto is_plain = are_within(d, value, error, added.largest);
  if (kSettles) settle_lanes(d, error, typical);
  if (added.keeps != Keeps::everything) {
    const auto size = hn::Abs(value);
    const auto share = hn::Set(d, added.share);
    auto most =
        hn::MulAdd(share, hn::MulAdd(error, hn::Set(d, added.of_error), size), hn::Set(d, added.floor));
    const auto is_exact = hn::Eq(error, hn::Zero(d));
    // Most vectors are all exact, or have no exact element.
    if (!hn::AllFalse(d, is_exact)) {
      auto stays = is_exact;
      if (added.keeps == Keeps::zeros) stays = hn::And(stays, hn::Eq(size, hn::Zero(d)));
      if (added.keeps == Keeps::whole_numbers) {
        stays = hn::And(
            stays, hn::And(hn::Eq(size, hn::Trunc(size)), hn::Le(hn::Mul(size, share), hn::Set(d, 1.0))));
      }
      most = hn::IfThenZeroElse(stays, most);
      if (hn::AllTrue(d, is_exact)) {
        store_lanes(d, value, most, hn::Mul(most, hn::Set(d, std::numbers::inv_sqrt3)), out, i);
        return is_plain;
      }
    }
    add_error_to_lanes(d, most, error, typical);
  }
  store_lanes(d, value, error, typical, out, i);
  return is_plain;
}

// Calls body(d, i, x, x_error, x_typical, y, y_error, y_typical), as all_of_vectors does.
template <class Body>
HWY_INLINE bool all_of_pairs(const BoundedRun& a, const BoundedRun& b, int64_t count, const Body& body) {
  return all_of_vectors<double>(count, [=](auto d, int64_t i) HWY_ATTR {
    auto x = hn::Zero(d), x_error = x, x_typical = x, y = x, y_error = x, y_typical = x;
    load_lanes(d, a, i, x, x_error, x_typical);
    load_lanes(d, b, i, y, y_error, y_typical);
    return body(d, i, x, x_error, x_typical, y, y_error, y_typical);
  });
}

// As StartedSum::error.
template <class D, class V>
HWY_INLINE V started_error(D d, const StartedSum& rule, V sum, V sum_error, V start) {
  const auto most = hn::Mul(hn::Set(d, rule.worst), hn::Abs(start));
  if (rule.worst == 0) return most;
  const auto size = hn::Abs(sum);
  const auto share =
      hn::Min(hn::Max(hn::Div(sum_error, size), hn::Set(d, rule.independent)), hn::Set(d, rule.worst));
  return hn::IfThenElse(hn::Le(size, hn::Add(most, most)), most, hn::Mul(share, hn::Abs(start)));
}

}  // namespace

bool round_run_simd(BoundedRun x, int64_t count, AddedError added, Planes<double> out) {
  return all_of_vectors<double>(count, [=](auto d, int64_t i) HWY_ATTR {
    auto value = hn::Zero(d), error = value, typical = value;
    load_lanes(d, x, i, value, error, typical);
    return finish_lanes<false>(d, value, error, typical, added, out, i);
  });
}

bool store_run_simd(BoundedRun x, int64_t count, const FloatFormat& format, Planes<double> out) {
  const double largest = format.largest();
  const double smallest_normal = std::ldexp(1.0, format.min_exponent);
  const double unit = format.unit_roundoff();
  return all_of_vectors<double>(count, [=](auto d, int64_t i) HWY_ATTR {
    auto value = hn::Zero(d), error = value, typical = value;
    load_lanes(d, x, i, value, error, typical);
    const auto is_plain = are_within(d, value, error, largest);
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
    store_lanes(d, value, error, typical, out, i);
    return is_plain;
  });
}

bool add_runs_simd(BoundedRun a, BoundedRun b, double sign, int64_t count, AddedError added,
                   Planes<double> out) {
  return all_of_pairs(a, b, count,
                      [=](auto d, int64_t i, auto x, auto x_error, auto x_typical, auto y, auto y_error,
                          auto y_typical) HWY_ATTR {
                        const auto value = hn::MulAdd(y, hn::Set(d, sign), x);
                        const auto error = hn::Add(x_error, y_error);
                        const auto typical = hn::Add(x_typical, y_typical);
                        return finish_lanes<true>(d, value, error, typical, added, out, i);
                      });
}

bool multiply_runs_simd(BoundedRun a, BoundedRun b, int64_t count, AddedError added, Planes<double> out) {
  return all_of_pairs(a, b, count,
                      [=](auto d, int64_t i, auto x, auto x_error, auto x_typical, auto y, auto y_error,
                          auto y_typical) HWY_ATTR {
                        const auto value = hn::Mul(x, y);
                        const auto reach = hn::Add(hn::Abs(y), y_error);
                        const auto error = hn::MulAdd(x_error, reach, hn::Mul(y_error, hn::Abs(x)));
                        const auto typical = hn::MulAdd(x_typical, reach, hn::Mul(y_typical, hn::Abs(x)));
                        // An infinite error makes this one infinite or NaN.
                        return finish_lanes<true>(d, value, error, typical, added, out, i);
                      });
}

bool scale_run_simd(BoundedRun a, const double* factors, int64_t count, AddedError added,
                    Planes<double> out) {
  return all_of_vectors<double>(count, [=](auto d, int64_t i) HWY_ATTR {
    const auto factor = hn::LoadU(d, factors + i);
    const auto scaled = [&](const double* plane)
                            HWY_ATTR { return hn::Mul(hn::LoadU(d, plane + i), factor); };
    const auto value = scaled(a.value);
    return finish_lanes<true>(d, value, hn::Abs(scaled(a.error)), hn::Abs(scaled(a.typical)), added, out, i);
  });
}

bool divide_runs_simd(BoundedRun a, BoundedRun b, int64_t count, double share, double tau,
                      Planes<double> out) {
  return all_of_pairs(
      a, b, count,
      [=](auto d, int64_t i, auto x, auto x_error, auto x_typical, auto y, auto y_error, auto y_typical)
          HWY_ATTR {
            const auto value = hn::Div(x, y);
            const auto size = hn::Abs(value);
            const auto least = hn::Sub(hn::Abs(y), y_error);
            auto error = hn::Div(hn::MulAdd(size, y_error, x_error), least);
            auto typical = hn::Div(hn::MulAdd(size, y_typical, x_typical), least);
            const auto is_plain =
                hn::And(are_within(d, value, error, kLargestDouble), hn::Gt(least, hn::Zero(d)));
            settle_lanes(d, error, typical);
            add_error_to_lanes(d, hn::MulAdd(hn::Set(d, share), size, hn::Mul(hn::Set(d, tau), hn::Abs(x))),
                               error, typical);
            store_lanes(d, value, error, typical, out, i);
            return is_plain;
          });
}

bool add_other_orders_simd(BoundedRun a, BoundedRun b, const double* sizes, int64_t count, OtherOrders rule,
                           Planes<double> sum) {
  return all_of_vectors<double>(count, [=](auto d, int64_t i) HWY_ATTR {
    auto value = hn::Zero(d), error = value, typical = value;
    load_lanes(d, {sum.value, sum.error, sum.typical}, i, value, error, typical);
    const auto size = hn::LoadU(d, sizes + i);
    const auto most = hn::Mul(size, hn::Set(d, rule.unit));
    const auto is_plain = are_within(d, size, error, kLargestDouble);
    const auto stays = hn::And(hn::Eq(error, hn::Zero(d)),
                               hn::And(hn::Le(most, hn::Set(d, 1.0)), hn::Eq(size, hn::Trunc(size))));
    if (rule.has_more_terms) add_error_to_lanes(d, most, error, typical);
    const auto x = hn::LoadU(d, a.value + i);
    const auto y = hn::LoadU(d, b.value + i);
    const auto more = hn::Max(started_error(d, rule.first, x, hn::Abs(hn::LoadU(d, a.error + i)), y),
                              started_error(d, rule.second, y, hn::Abs(hn::LoadU(d, b.error + i)), x));
    error = hn::Add(error, more);
    typical = hn::Add(typical, hn::Mul(more, hn::Set(d, 1 / kDeviations)));
    settle_lanes(d, error, typical);
    store_lanes(d, value, hn::IfThenZeroElse(stays, error), hn::IfThenZeroElse(stays, typical), sum, i);
    return is_plain;
  });
}

void add_sizes_simd(const double* a, const double* b, int64_t count, double* out) {
  for_each_vector<double>(count, [=](auto d, int64_t i) HWY_ATTR {
    hn::StoreU(hn::Add(hn::Abs(hn::LoadU(d, a + i)), hn::Abs(hn::LoadU(d, b + i))), d, out + i);
  });
}

void widen_errors_simd(BoundedRun x, int64_t count, double share, double floor, Planes<double> out) {
  for_each_vector<double>(count, [=](auto d, int64_t i) HWY_ATTR {
    const auto value = hn::LoadU(d, x.value + i);
    const auto size = hn::Abs(value);
    const auto error = hn::LoadU(d, x.error + i);
    const auto more = hn::Add(hn::IfThenElseZero(hn::Gt(error, hn::Zero(d)), hn::Set(d, floor)),
                              hn::Mul(hn::Set(d, share), size));
    const auto applies = hn::And(hn::Gt(hn::CopySign(hn::Set(d, 1.0), error), hn::Zero(d)),
                                 hn::Lt(size, hn::Set(d, HUGE_VAL)));
    const auto widened = hn::IfThenElse(applies, hn::Add(error, more), error);
    store_lanes(d, value, widened, x.typical == x.error ? widened : hn::LoadU(d, x.typical + i), out, i);
  });
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(round_run_simd);
HWY_EXPORT(store_run_simd);
HWY_EXPORT(add_runs_simd);
HWY_EXPORT(multiply_runs_simd);
HWY_EXPORT(scale_run_simd);
HWY_EXPORT(divide_runs_simd);
HWY_EXPORT(add_other_orders_simd);
HWY_EXPORT(widen_errors_simd);
HWY_EXPORT(add_sizes_simd);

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

bool scale_run(const BoundedRun& a, const double* factors, int64_t count, const AddedError& added,
               const Planes<double>& out) {
  return HWY_DYNAMIC_DISPATCH(scale_run_simd)(a, factors, count, added, out);
}

bool divide_runs(const BoundedRun& a, const BoundedRun& b, int64_t count, double share, double tau,
                 const Planes<double>& out) {
  return HWY_DYNAMIC_DISPATCH(divide_runs_simd)(a, b, count, share, tau, out);
}

bool add_other_orders(const BoundedRun& a, const BoundedRun& b, const double* sizes, int64_t count,
                      const OtherOrders& rule, const Planes<double>& sum) {
  return HWY_DYNAMIC_DISPATCH(add_other_orders_simd)(a, b, sizes, count, rule, sum);
}

void widen_errors(const BoundedRun& x, int64_t count, double share, double floor, const Planes<double>& out) {
  HWY_DYNAMIC_DISPATCH(widen_errors_simd)(x, count, share, floor, out);
}

void add_sizes(const double* a, const double* b, int64_t count, double* out) {
  HWY_DYNAMIC_DISPATCH(add_sizes_simd)(a, b, count, out);
}

}  // namespace conform
#endif
