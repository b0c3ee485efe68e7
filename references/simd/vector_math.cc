#include "references/simd/vector_math.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/simd/vector_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "references/simd/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {

double sum_simd(const double* values, int64_t count, bool of_sizes) {
  const hn::ScalableTag<double> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  auto sums = hn::Zero(d);
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    const auto value = hn::LoadU(d, values + i);
    sums = hn::Add(sums, of_sizes ? hn::Abs(value) : value);
  }
  double sum = hn::GetLane(hn::SumOfLanes(d, sums));
  for (; i < count; ++i) sum += of_sizes ? std::abs(values[i]) : values[i];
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
HWY_EXPORT(add_even_powers_simd);
HWY_EXPORT(exponentiate_simd);

double sum_of(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(sum_simd)(values.data(), std::ssize(values), false);
}

double sum_of_sizes(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(sum_simd)(values.data(), std::ssize(values), true);
}

void absolutes_of(std::span<const double> values, std::vector<double>& out) {
  out.resize(values.size());
  HWY_DYNAMIC_DISPATCH(absolutes_simd)(values.data(), std::ssize(values), out.data());
}

void squares_of(std::span<const double> values, std::vector<double>& out) {
  out.resize(values.size());
  HWY_DYNAMIC_DISPATCH(squares_simd)(values.data(), std::ssize(values), out.data());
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
