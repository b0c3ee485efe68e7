#include "references/operators/attention/spread.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/operators/attention/spread.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {

void add_spread_simd(const KeyWeights& weights, const double* v, int64_t keys, const double* output,
                     int64_t columns, double tau, const SpreadSums& sums) {
  for_each_vector<double>(columns, [&](auto d, int64_t c) HWY_ATTR {
    const auto o = hn::LoadU(d, output + c);
    auto certain = hn::LoadU(d, sums.certain + c);
    auto worst = hn::LoadU(d, sums.worst + c);
    auto likely_squares = hn::LoadU(d, sums.likely_squares + c);
    auto absolute = hn::LoadU(d, sums.absolute + c);
    auto squares = hn::LoadU(d, sums.squares + c);
    auto lost = hn::Zero(d);
    for (int64_t j = 0; j < keys; ++j) {
      const auto value = hn::LoadU(d, v + j * columns + c);
      const auto p = hn::Set(d, weights.probability[j]);
      const auto distance = hn::Abs(hn::Sub(value, o));
      const auto likely = hn::Mul(hn::Set(d, weights.likely[j]), distance);
      const auto term = hn::Mul(p, hn::Abs(value));
      certain = hn::MulAdd(hn::Set(d, weights.accumulated[j]), distance, certain);
      worst = hn::MulAdd(hn::Set(d, weights.worst[j]), distance, worst);
      likely_squares = hn::MulAdd(likely, likely, likely_squares);
      absolute = hn::Add(absolute, term);
      squares = hn::MulAdd(term, term, squares);
      lost = hn::MulAdd(hn::Min(p, hn::Set(d, tau)), hn::Add(hn::Abs(value), hn::Abs(o)), lost);
    }
    hn::StoreU(hn::MulAdd(hn::Set(d, 2.0), lost, certain), d, sums.certain + c);
    hn::StoreU(worst, d, sums.worst + c);
    hn::StoreU(likely_squares, d, sums.likely_squares + c);
    hn::StoreU(absolute, d, sums.absolute + c);
    hn::StoreU(squares, d, sums.squares + c);
  });
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(add_spread_simd);

void add_spread(const KeyWeights& weights, const double* v, int64_t keys, const double* output,
                int64_t columns, double tau, const SpreadSums& sums) {
  HWY_DYNAMIC_DISPATCH(add_spread_simd)(weights, v, keys, output, columns, tau, sums);
}

}  // namespace conform
#endif
