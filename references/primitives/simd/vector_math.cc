#include "references/primitives/simd/vector_math.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/primitives/simd/vector_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {

// Of x, |x| or x^2, by `kind`. Two sums at once hide the latency of an addition.
double sum_simd(const double* values, int64_t count, int kind) {
  const hn::ScalableTag<double> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const auto term = [&](int64_t at) HWY_ATTR {
    const auto value = hn::LoadU(d, values + at);
    return kind == 0 ? value : kind == 1 ? hn::Abs(value) : hn::Mul(value, value);
  };
  auto even = hn::Zero(d);
  auto odd = even;
  int64_t i = 0;
  for (; i + 2 * lanes <= count; i += 2 * lanes) {
    even = hn::Add(even, term(i));
    odd = hn::Add(odd, term(i + lanes));
  }
  double sum = hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd)));
  for (; i < count; ++i)
    sum += kind == 0 ? values[i] : kind == 1 ? std::abs(values[i]) : values[i] * values[i];
  return sum;
}

void absolutes_simd(const double* values, int64_t count, double* out) {
  for_each_vector<double>(
      count, [&](auto d, int64_t i) HWY_ATTR { hn::StoreU(hn::Abs(hn::LoadU(d, values + i)), d, out + i); });
}

void squares_simd(const double* values, int64_t count, double* out) {
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    const auto value = hn::LoadU(d, values + i);
    hn::StoreU(hn::Mul(value, value), d, out + i);
  });
}

void add_in_lanes_simd(const double* values, int64_t count, double* sums, int64_t period) {
  for (int64_t first = 0; first < count; first += period) {
    for_each_vector<double>(std::min(period, count - first), [&](auto d, int64_t i) HWY_ATTR {
      hn::StoreU(hn::Add(hn::LoadU(d, values + first + i), hn::LoadU(d, sums + i)), d, sums + i);
    });
  }
}

void add_even_powers_simd(const double* values, int64_t count, double* squares, double* fourths) {
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    const auto value = hn::LoadU(d, values + i);
    const auto square = hn::Mul(value, value);
    hn::StoreU(hn::Add(square, hn::LoadU(d, squares + i)), d, squares + i);
    hn::StoreU(hn::MulAdd(square, square, hn::LoadU(d, fourths + i)), d, fourths + i);
  });
}

void exponentiate_simd(double* values, int64_t count) {
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    const auto x = hn::LoadU(d, values + i);
    const auto floor = hn::Set(d, -700.0);
    hn::StoreU(hn::IfThenZeroElse(hn::Lt(x, floor), hn::Exp(d, hn::Max(x, floor))), d, values + i);
  });
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(sum_simd);
HWY_EXPORT(absolutes_simd);
HWY_EXPORT(squares_simd);
HWY_EXPORT(add_in_lanes_simd);
HWY_EXPORT(add_even_powers_simd);
HWY_EXPORT(exponentiate_simd);

double sum_of(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(sum_simd)(values.data(), std::ssize(values), 0);
}

double sum_of_sizes(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(sum_simd)(values.data(), std::ssize(values), 1);
}

double sum_of_squares(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(sum_simd)(values.data(), std::ssize(values), 2);
}

void absolutes_of(std::span<const double> values, std::vector<double>& out) {
  out.resize(values.size());
  HWY_DYNAMIC_DISPATCH(absolutes_simd)(values.data(), std::ssize(values), out.data());
}

void squares_of(std::span<const double> values, std::vector<double>& out) {
  out.resize(values.size());
  HWY_DYNAMIC_DISPATCH(squares_simd)(values.data(), std::ssize(values), out.data());
}

void add_in_lanes(std::span<const double> values, std::span<double> lanes) {
  HWY_DYNAMIC_DISPATCH(add_in_lanes_simd)(values.data(), std::ssize(values), lanes.data(), std::ssize(lanes));
}

void add_even_powers(std::span<const double> values, double* squares, double* fourths) {
  HWY_DYNAMIC_DISPATCH(add_even_powers_simd)(values.data(), std::ssize(values), squares, fourths);
}

void exponentiate(std::span<double> values) {
  HWY_DYNAMIC_DISPATCH(exponentiate_simd)(values.data(), std::ssize(values));
}

bool all_whole_numbers(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return value == std::trunc(value); });
}

}  // namespace conform
#endif
