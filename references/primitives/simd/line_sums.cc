#include "references/primitives/simd/line_sums.h"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/primitives/simd/line_sums.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

int64_t start_of_run(int64_t run, int64_t n) { return run * n / kRunsOfLine; }

template <class V>
HWY_INLINE void add_powers(V x, V& sum, V& sizes, V& squares, V& fourths) {
  const V square = hn::Mul(x, x);
  sum = hn::Add(sum, x);
  sizes = hn::Add(sizes, hn::Abs(x));
  squares = hn::Add(squares, square);
  fourths = hn::MulAdd(square, square, fourths);
}

// Calls set(member, vector) for each member of LineSums. row(i) loads that row of the sums of n terms.
template <class D, class Row, class Set>
HWY_INLINE void finish_sums(D d, int64_t n, const Row& row, const Set& set) {
  const auto mean = hn::Div(row(kSumRow), hn::Set(d, static_cast<double>(n)));
  // Each part has n / parts terms, or one more.
  const auto explained = [&](int64_t parts, const auto& is_longer, const auto& sum_of_part) HWY_ATTR {
    const int64_t least = n / parts;
    auto shorter = hn::Zero(d);
    auto longer = shorter;
    for (int64_t part = 0; part < parts; ++part) {
      const bool has_more = is_longer(part);
      const auto excess =
          hn::NegMulAdd(hn::Set(d, static_cast<double>(least + (has_more ? 1 : 0))), mean, sum_of_part(part));
      if (has_more) {
        longer = hn::MulAdd(excess, excess, longer);
      } else {
        shorter = hn::MulAdd(excess, excess, shorter);
      }
    }
    return hn::Add(hn::Div(shorter, hn::Set(d, static_cast<double>(std::max<int64_t>(least, 1)))),
                   hn::Div(longer, hn::Set(d, static_cast<double>(least + 1))));
  };
  const auto of_lanes = [&](int64_t lanes) HWY_ATTR {
    return explained(
        lanes, [extra = n % lanes](int64_t lane) { return lane < extra; },
        [&](int64_t lane) HWY_ATTR {
          auto sum = row(kLaneRows + lane);
          while ((lane += lanes) < lanes_for(n)) sum = hn::Add(sum, row(kLaneRows + lane));
          return sum;
        });
  };
  set(&LineSums::sum, row(kSumRow));
  set(&LineSums::sizes, row(kSizesRow));
  set(&LineSums::squares, row(kSquaresRow));
  set(&LineSums::fourths, row(kFourthsRow));
  set(&LineSums::of_runs,
      explained(
          kRunsOfLine,
          [n](int64_t run) { return start_of_run(run + 1, n) - start_of_run(run, n) > n / kRunsOfLine; },
          [&](int64_t run) HWY_ATTR { return row(kRunRows + run); }));
  set(&LineSums::of_lanes, lanes_for(n) == kLanesOfLine ? of_lanes(kLanesOfLine) : hn::Zero(d));
  set(&LineSums::of_few_lanes, of_lanes(kFewLanesOfLine));
}

// Lane i of the vector goes to that member of out[i].
template <class D, class V, class Struct>
HWY_INLINE void store_members(D d, V vector, double Struct::* member, Struct* out) {
  std::array<double, hn::MaxLanes(D())> lanes;
  hn::StoreU(vector, d, lanes.data());
  for (size_t i = 0; i < hn::Lanes(d); ++i) out[i].*member = lanes[i];
}

}  // namespace

LineSums line_sums_simd(const double* values, int64_t n) {
  std::array<double, kLaneRows + kLanesOfLine> sums{};
  double* lanes = sums.data() + kLaneRows;
  for (int64_t first = 0; first < n; first += lanes_for(n)) {
    for_each_vector<double>(std::min(lanes_for(n), n - first), [=](auto d, int64_t i) HWY_ATTR {
      hn::StoreU(hn::Add(hn::LoadU(d, values + first + i), hn::LoadU(d, lanes + i)), d, lanes + i);
    });
  }
  const hn::ScalableTag<double> d;
  const hn::CappedTag<double, 1> one;
  const auto width = static_cast<int64_t>(hn::Lanes(d));
  auto whole = hn::Zero(d), sizes = whole, squares = whole, fourths = whole;
  auto rest = hn::Zero(one), rest_sizes = rest, rest_squares = rest, rest_fourths = rest;
  for (int64_t run = 0, i = 0; run < kRunsOfLine; ++run) {
    const int64_t end = start_of_run(run + 1, n);
    double& of_run = sums[static_cast<size_t>(kRunRows + run)];
    if (i + width <= end) {
      auto sum = hn::Zero(d);
      for (; i + width <= end; i += width) {
        sum = hn::Add(sum, hn::LoadU(d, values + i));
        add_powers(hn::LoadU(d, values + i), whole, sizes, squares, fourths);
      }
      of_run = hn::GetLane(hn::SumOfLanes(d, sum));
    }
    for (; i < end; ++i) {
      of_run += values[i];
      add_powers(hn::Set(one, values[i]), rest, rest_sizes, rest_squares, rest_fourths);
    }
  }
  sums[kSumRow] = hn::GetLane(hn::SumOfLanes(d, whole)) + hn::GetLane(rest);
  sums[kSizesRow] = hn::GetLane(hn::SumOfLanes(d, sizes)) + hn::GetLane(rest_sizes);
  sums[kSquaresRow] = hn::GetLane(hn::SumOfLanes(d, squares)) + hn::GetLane(rest_squares);
  sums[kFourthsRow] = hn::GetLane(hn::SumOfLanes(d, fourths)) + hn::GetLane(rest_fourths);
  LineSums out{};
  finish_sums(
      one, n, [&](int64_t row) HWY_ATTR { return hn::Set(one, sums[static_cast<size_t>(row)]); },
      [&](double LineSums::* member, auto value) HWY_ATTR { out.*member = hn::GetLane(value); });
  return out;
}

void add_to_columns(const double* values, int64_t first, int64_t end, int64_t n, int64_t columns,
                    double* sums) {
  const int64_t last_lane = lanes_for(n) - 1;
  for (int64_t run = 0; run < kRunsOfLine; ++run) {
    const int64_t begin = std::max(first, start_of_run(run, n));
    const int64_t stop = std::min(end, start_of_run(run + 1, n));
    if (begin >= stop) continue;
    for_each_vector<double>(columns, [=](auto d, int64_t j) HWY_ATTR {
      const auto add_to = [=](int64_t row, auto value) HWY_ATTR {
        hn::StoreU(hn::Add(hn::LoadU(d, sums + row * columns + j), value), d, sums + row * columns + j);
      };
      auto sum = hn::Zero(d), sizes = sum, squares = sum, fourths = sum;
      for (int64_t i = begin; i < stop; ++i) {
        const auto x = hn::LoadU(d, values + (i - first) * columns + j);
        add_powers(x, sum, sizes, squares, fourths);
        add_to(kLaneRows + (i & last_lane), x);
      }
      add_to(kRunRows + run, sum);
      add_to(kSumRow, sum);
      add_to(kSizesRow, sizes);
      add_to(kSquaresRow, squares);
      add_to(kFourthsRow, fourths);
    });
  }
}

void finish_columns(const double* sums, int64_t n, int64_t columns, LineSums* out) {
  for_each_vector<double>(columns, [=](auto d, int64_t j) HWY_ATTR {
    finish_sums(
        d, n, [=](int64_t row) HWY_ATTR { return hn::LoadU(d, sums + row * columns + j); },
        [=](double LineSums::* member, auto value) HWY_ATTR { store_members(d, value, member, out + j); });
  });
}

void count_alike_simd(const double* sums, double* sample, int64_t rows, int64_t columns, double u,
                      AlikeTerms* out) {
  for_each_vector<double>(columns, [=](auto d, int64_t j) HWY_ATTR {
    const hn::RebindToSigned<decltype(d)> di;
    const auto absolute = hn::LoadU(d, sums + kSizesRow * columns + j);
    auto counted = hn::Zero(d), lost = counted;
    auto pairs = hn::Zero(di);
    for (double* term = sample + j; term < sample + rows * columns; term += columns) {
      const auto share = hn::Div(hn::Abs(hn::LoadU(d, term)), absolute);
      const auto ulps = hn::Round(hn::Mul(share, hn::Set(d, 1 / (2 * u))));
      const auto is_lost = hn::Eq(ulps, hn::Zero(d));
      lost = hn::Add(lost, hn::IfThenElseZero(is_lost, share));
      counted = hn::Add(counted, hn::IfThenZeroElse(is_lost, hn::Set(d, 1.0)));
      const auto key = hn::IfThenElse(is_lost, splat(d, NAN), ulps);
      hn::StoreU(key, d, term);
#pragma GCC unroll 4
      for (const double* other = sample + j; other < term; other += columns)
        pairs = hn::Sub(pairs, hn::BitCast(di, hn::VecFromMask(d, hn::Eq(key, hn::LoadU(d, other)))));
    }
    store_members(d, counted, &AlikeTerms::counted, out + j);
    store_members(d, hn::ConvertTo(d, pairs), &AlikeTerms::pairs, out + j);
    store_members(d, lost, &AlikeTerms::lost, out + j);
  });
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(line_sums_simd);
HWY_EXPORT(add_to_columns);
HWY_EXPORT(finish_columns);
HWY_EXPORT(count_alike_simd);

LineSums line_sums(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(line_sums_simd)(values.data(), std::ssize(values));
}

ColumnSums::ColumnSums(int64_t rows, int64_t columns)
    : rows_(rows), columns_(columns), sums_(static_cast<size_t>((kLaneRows + lanes_for(rows)) * columns)) {}

void ColumnSums::add(const double* values, int64_t first, int64_t end) {
  HWY_DYNAMIC_DISPATCH(add_to_columns)(values, first, end, rows_, columns_, sums_.data());
}

std::vector<LineSums> ColumnSums::totals() const {
  std::vector<LineSums> out(static_cast<size_t>(columns_));
  HWY_DYNAMIC_DISPATCH(finish_columns)(sums_.data(), rows_, columns_, out.data());
  return out;
}

std::vector<AlikeTerms> ColumnSums::count_alike(std::span<double> sample, double u) const {
  std::vector<AlikeTerms> out(static_cast<size_t>(columns_));
  HWY_DYNAMIC_DISPATCH(count_alike_simd)(sums_.data(), sample.data(), std::ssize(sample) / columns_, columns_,
                                         u, out.data());
  return out;
}

}  // namespace conform
#endif
