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
namespace {

// Four sums at once hide the latency of an addition.
template <class Term>
HWY_INLINE double sum_of_terms(const double* values, int64_t count, const Term& term) {
  const hn::ScalableTag<double> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  auto first = hn::Zero(d), second = first, third = first, fourth = first;
  int64_t i = 0;
  for (; i + 4 * lanes <= count; i += 4 * lanes) {
    first = hn::Add(first, term(hn::LoadU(d, values + i)));
    second = hn::Add(second, term(hn::LoadU(d, values + i + lanes)));
    third = hn::Add(third, term(hn::LoadU(d, values + i + 2 * lanes)));
    fourth = hn::Add(fourth, term(hn::LoadU(d, values + i + 3 * lanes)));
  }
  for (; i + lanes <= count; i += lanes) first = hn::Add(first, term(hn::LoadU(d, values + i)));
  double sum = hn::GetLane(hn::SumOfLanes(d, hn::Add(hn::Add(first, second), hn::Add(third, fourth))));
  for (; i < count; ++i) sum += hn::GetLane(term(hn::Set(d, values[i])));
  return sum;
}

}  // namespace

double sum_simd(const double* values, int64_t count) {
  return sum_of_terms(values, count, [](auto x) HWY_ATTR { return x; });
}

double sum_of_sizes_simd(const double* values, int64_t count) {
  return sum_of_terms(values, count, [](auto x) HWY_ATTR { return hn::Abs(x); });
}

double sum_of_squares_simd(const double* values, int64_t count) {
  return sum_of_terms(values, count, [](auto x) HWY_ATTR { return hn::Mul(x, x); });
}

double largest_simd(const double* values, int64_t count, double sign) {
  const hn::ScalableTag<double> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  auto top = hn::Set(d, -HUGE_VAL);
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes)
    top = hn::Max(top, hn::Mul(hn::LoadU(d, values + i), hn::Set(d, sign)));
  double largest = hn::GetLane(hn::MaxOfLanes(d, top));
  for (; i < count; ++i) largest = std::max(largest, sign * values[i]);
  return largest;
}

void reaches_simd(const double* values, const double* errors, int64_t count, double most, double* out) {
  for_each_vector<double>(count, [=](auto d, int64_t i) HWY_ATTR {
    auto reach = hn::Abs(hn::LoadU(d, values + i));
    if (errors != nullptr) reach = hn::Add(reach, hn::LoadU(d, errors + i));
    hn::StoreU(hn::IfThenElse(hn::Lt(reach, hn::Set(d, most)), reach, hn::Set(d, most)), d, out + i);
  });
}

bool sizes_and_squares_simd(const double* values, int64_t count, double most, double* sizes,
                            double* squares) {
  for_each_vector<double>(count, [=](auto d, int64_t i) HWY_ATTR {
    const auto value = hn::LoadU(d, values + i);
    hn::StoreU(hn::Abs(value), d, sizes + i);
    hn::StoreU(hn::Mul(value, value), d, squares + i);
  });
  return sum_simd(sizes, count) < most;
}

void squares_simd(const double* values, int64_t count, double* out) {
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    const auto value = hn::LoadU(d, values + i);
    hn::StoreU(hn::Mul(value, value), d, out + i);
  });
}

void add_even_powers_simd(const double* values, int64_t count, double* squares, double* fourths) {
  for_each_vector_fetching<double>(count, [=](auto d, int64_t i) HWY_ATTR {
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
HWY_EXPORT(sum_of_sizes_simd);
HWY_EXPORT(sum_of_squares_simd);
HWY_EXPORT(largest_simd);
HWY_EXPORT(reaches_simd);
HWY_EXPORT(sizes_and_squares_simd);
HWY_EXPORT(squares_simd);
HWY_EXPORT(add_even_powers_simd);
HWY_EXPORT(exponentiate_simd);

double sum_of(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(sum_simd)(values.data(), std::ssize(values));
}

double sum_of_sizes(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(sum_of_sizes_simd)(values.data(), std::ssize(values));
}

double sum_of_squares(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(sum_of_squares_simd)(values.data(), std::ssize(values));
}

bool sizes_and_squares_of(std::span<const double> values, double most, std::vector<double>& sizes,
                          std::vector<double>& squares) {
  sizes.resize(values.size());
  squares.resize(values.size());
  return HWY_DYNAMIC_DISPATCH(sizes_and_squares_simd)(values.data(), std::ssize(values), most, sizes.data(),
                                                      squares.data());
}

void squares_of(std::span<const double> values, std::vector<double>& out) {
  out.resize(values.size());
  HWY_DYNAMIC_DISPATCH(squares_simd)(values.data(), std::ssize(values), out.data());
}

void reaches_of(std::span<const double> values, const double* errors, double most, std::vector<double>& out) {
  out.resize(values.size());
  HWY_DYNAMIC_DISPATCH(reaches_simd)(values.data(), errors, std::ssize(values), most, out.data());
}

double largest_of(std::span<const double> values, double sign) {
  return HWY_DYNAMIC_DISPATCH(largest_simd)(values.data(), std::ssize(values), sign);
}

void add_even_powers(std::span<const double> values, double* squares, double* fourths) {
  HWY_DYNAMIC_DISPATCH(add_even_powers_simd)(values.data(), std::ssize(values), squares, fourths);
}

void exponentiate(std::span<double> values) {
  HWY_DYNAMIC_DISPATCH(exponentiate_simd)(values.data(), std::ssize(values));
}

}  // namespace conform
#endif
