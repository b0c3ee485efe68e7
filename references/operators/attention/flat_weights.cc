#include "references/operators/attention/flat_weights.h"

#include <algorithm>
#include <cmath>

#include "references/primitives/simd/f32_sizes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/operators/attention/flat_weights.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

constexpr double kLeastSharingKeys = 16;
constexpr double kMostScore = 64;
constexpr double kMostScoreError = 0.05;

const hn::CappedTag<float, kFlatKeyMultiple> kFloats;

template <class D>
HWY_INLINE int64_t lanes_of(D d) {
  return static_cast<int64_t>(hn::Lanes(d));
}
HWY_INLINE auto all_floats(double value) { return hn::Set(kFloats, static_cast<float>(value)); }

// Turns products into scores, and returns the largest. Leaves in `of_sizes` the part of each score's error
// that depends neither on the largest nor on the squares.
template <class Real>
double take_scores(FlatRow<Real> row, const FlatRules& rules) {
  const hn::CappedTag<Real, kFlatKeyMultiple> d;
  const auto scale = splat(d, rules.scale);
  const auto of_product = splat(d, std::abs(rules.scale) * rules.product_error.of_sum);
  const auto of_score = splat(d, rules.of_score);
  auto top = splat(d, -HUGE_VAL);
  for (int64_t j = 0; j < row.keys; j += lanes_of(d)) {
    const auto product = hn::LoadU(d, row.products + j);
    const auto mask = hn::LoadU(d, row.mask + j);
    const auto score = hn::MulAdd(scale, product, mask);
    top = hn::Max(top, score);
    hn::StoreU(score, d, row.products + j);
    store_floats(d,
                 hn::MulAdd(of_product, hn::Abs(product), hn::Mul(of_score, hn::Sub(hn::Abs(mask), score))),
                 row.of_sizes + j);
  }
  return hn::GetLane(hn::MaxOfLanes(d, top));
}

// Turns scores into weights, and returns their total. `work` gets a copy that is safe to square in f32.
template <class Real>
double take_weights(FlatRow<Real> row, double top) {
  const hn::CappedTag<Real, kFlatKeyMultiple> d;
  // In f32 a smaller weight's products would be subnormal. The copy's error covers raising it.
  const auto floor = splat(d, sizeof(Real) == sizeof(float) ? -50 : -700);
  auto total = hn::Zero(d);
  for (int64_t j = 0; j < row.keys; j += lanes_of(d)) {
    const auto x = hn::Sub(hn::LoadU(d, row.products + j), splat(d, top));
    const auto is_hidden = hn::Lt(x, splat(d, -700));
    const auto weight = hn::IfThenZeroElse(is_hidden, hn::Exp(d, hn::Max(x, floor)));
    total = hn::Add(total, weight);
    hn::StoreU(weight, d, row.products + j);
    store_floats(d, hn::IfThenZeroElse(is_hidden, hn::Max(weight, splat(d, kLeastF32Size))), row.work + j);
  }
  return hn::GetLane(hn::SumOfLanes(d, total));
}

// With w a key's weight, and r = |scale| rss(q k):
struct RowSums {
  double of_sizes;  // The sum of the weights of |v|.
  double squares;   // sum w^2
  double moved;     // sum (w r)^2
  double largest_error;
  double largest_rss;  // Of r, hidden keys included.
};

// Completes the weights of |v|, and leaves (w r)^2 in `squares`.
template <class Real>
RowSums take_errors(FlatRow<Real> row, const FlatRules& rules, double top, double total) {
  const auto d = kFloats;
  const double size = std::abs(rules.scale);
  const auto scale = all_floats(size);
  const auto of_rss = all_floats(rules.product_error.of_rss);
  const auto common = all_floats(rules.of_score * (1 + top) + size * rules.product_error.underflow);
  const auto most_lost = all_floats(std::max(rules.precision.tau * total, 0x1p-80));
  auto sizes = hn::Zero(d);
  auto squares = sizes;
  auto moved = sizes;
  auto largest_error = sizes;
  auto largest_rss = sizes;
  for (int64_t j = 0; j < row.keys; j += lanes_of(d)) {
    const auto weight = hn::LoadU(d, row.work + j);
    const auto rss = hn::Max(hn::Mul(scale, hn::Sqrt(hn::LoadU(d, row.squares + j))), all_floats(0x1p-20));
    const auto error =
        hn::IfThenElseZero(hn::Gt(weight, hn::Zero(d)),
                           hn::MulAdd(of_rss, rss, hn::Add(hn::LoadU(d, row.of_sizes + j), common)));
    const auto lost = hn::Min(weight, most_lost);
    const auto of_size = hn::MulAdd(weight, error, hn::Add(lost, lost));
    const auto movement = hn::Mul(hn::Mul(weight, rss), hn::Mul(weight, rss));
    hn::StoreU(of_size, d, row.of_sizes + j);
    hn::StoreU(movement, d, row.squares + j);
    sizes = hn::Add(sizes, of_size);
    squares = hn::MulAdd(weight, weight, squares);
    moved = hn::Add(moved, movement);
    largest_error = hn::Max(largest_error, error);
    largest_rss = hn::Max(largest_rss, rss);
  }
  return {hn::GetLane(hn::SumOfLanes(d, sizes)), hn::GetLane(hn::SumOfLanes(d, squares)),
          hn::GetLane(hn::SumOfLanes(d, moved)), hn::GetLane(hn::MaxOfLanes(d, largest_error)),
          hn::GetLane(hn::MaxOfLanes(d, largest_rss))};
}

// The weight of v^2 becomes w^2 + share (w r)^2.
template <class Real>
void merge_squares(FlatRow<Real> row, double share) {
  const auto d = kFloats;
  for (int64_t j = 0; j < row.keys; j += lanes_of(d)) {
    const auto weight = hn::LoadU(d, row.work + j);
    hn::StoreU(hn::MulAdd(all_floats(share), hn::LoadU(d, row.squares + j), hn::Mul(weight, weight)), d,
               row.squares + j);
  }
}

template <class Real>
std::optional<FlatFactors> weigh(const FlatRow<Real>& row, const FlatRules& rules) {
  const double top = take_scores(row, rules);
  if (std::abs(top) > kMostScore) return std::nullopt;
  const double total = take_weights(row, top);
  const RowSums sums = take_errors(row, rules, top, total);
  const double largest_rounding = rules.precision.h * sums.largest_rss;
  // Even a key that is all but hidden must not be able to come into view.
  const double largest_product_error =
      sums.largest_rss * (rules.product_error.of_sum * std::sqrt(rules.depth) + rules.product_error.of_rss);
  if (total * total < kLeastSharingKeys * sums.squares ||
      std::max({sums.largest_error, largest_rounding, largest_product_error}) > kMostScoreError) {
    return std::nullopt;
  }
  // expm1(d) / exp(-d) <= d exp(2d)
  const double growth = std::exp(2 * sums.largest_error);
  const double of_moved = 4 * rules.precision.h * std::exp(2 * largest_rounding);
  const double rounded = of_moved * std::sqrt(sums.moved);
  const double summed = rules.key_sum_error * std::sqrt(sums.squares);
  merge_squares(row, rounded / summed * sums.squares / sums.moved);
  const double unit = f32_margin(row.keys + rules.depth + 1024) / total;
  return FlatFactors{total, unit * growth, unit * std::sqrt((rounded + summed) * summed / sums.squares),
                     unit * (growth * sums.of_sizes + rounded) + rules.key_sum_error, rules.underflow};
}

template <class Real>
void finish(FlatSums<Real> sums, FlatFactors factors, double* values, double* bounds) {
  const double reciprocal = 1 / factors.total;
  for_each_vector<double>(sums.columns, [=](auto d, int64_t i) HWY_ATTR {
    const hn::Rebind<float, decltype(d)> narrow;
    const auto value = hn::Mul(load_doubles(d, sums.values + i), hn::Set(d, reciprocal));
    const auto sizes = load_doubles(d, sums.sizes + i);
    const auto rss = hn::PromoteTo(d, hn::Sqrt(hn::LoadU(narrow, sums.squares + i)));
    auto bound = hn::MulAdd(hn::Set(d, factors.of_output), hn::Abs(value), hn::Set(d, factors.underflow));
    bound = hn::MulAdd(hn::Set(d, factors.of_sizes), sizes, bound);
    hn::StoreU(value, d, values + i);
    hn::StoreU(hn::MulAdd(hn::Set(d, factors.of_rss), rss, bound), d, bounds + i);
  });
}

}  // namespace

std::optional<FlatFactors> weigh_f64(const FlatRow<double>& row, const FlatRules& rules) {
  return weigh(row, rules);
}
std::optional<FlatFactors> weigh_f32(const FlatRow<float>& row, const FlatRules& rules) {
  return weigh(row, rules);
}

void finish_f64(const FlatSums<double>& sums, const FlatFactors& factors, double* values, double* bounds) {
  finish(sums, factors, values, bounds);
}
void finish_f32(const FlatSums<float>& sums, const FlatFactors& factors, double* values, double* bounds) {
  finish(sums, factors, values, bounds);
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(weigh_f64);
HWY_EXPORT(weigh_f32);
HWY_EXPORT(finish_f64);
HWY_EXPORT(finish_f32);

std::optional<FlatFactors> weigh_flat_row(const FlatRow<double>& row, const FlatRules& rules) {
  return HWY_DYNAMIC_DISPATCH(weigh_f64)(row, rules);
}
std::optional<FlatFactors> weigh_flat_row(const FlatRow<float>& row, const FlatRules& rules) {
  return HWY_DYNAMIC_DISPATCH(weigh_f32)(row, rules);
}

void finish_flat_row(const FlatSums<double>& sums, const FlatFactors& factors, double* values,
                     double* bounds) {
  HWY_DYNAMIC_DISPATCH(finish_f64)(sums, factors, values, bounds);
}
void finish_flat_row(const FlatSums<float>& sums, const FlatFactors& factors, double* values,
                     double* bounds) {
  HWY_DYNAMIC_DISPATCH(finish_f32)(sums, factors, values, bounds);
}

}  // namespace conform
#endif
