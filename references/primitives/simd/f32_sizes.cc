#include "references/primitives/simd/f32_sizes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/primitives/simd/f32_sizes.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

template <class Real>
bool take_sizes(const Real* values, int64_t count, Power power, float* out) {
  bool in_range = true;
  for_each_vector<Real>(count, [&](auto d, int64_t i) HWY_ATTR {
    const auto size = hn::Abs(hn::LoadU(d, values + i));
    const auto fits = hn::And(hn::Ge(size, splat(d, kLeastF32Size)), hn::Le(size, splat(d, kMostF32Size)));
    in_range &= hn::AllTrue(d, hn::Or(fits, hn::Eq(size, hn::Zero(d))));
    store_floats(d, power == Power::second ? hn::Mul(size, size) : size, out + i);
  });
  return in_range;
}

}  // namespace

bool sizes_of_f64(const double* values, int64_t count, Power power, float* out) {
  return take_sizes(values, count, power, out);
}

bool sizes_of_f32(const float* values, int64_t count, Power power, float* out) {
  return take_sizes(values, count, power, out);
}

void square_sizes_simd(float* sizes, int64_t count) {
  for_each_vector<float>(count, [=](auto d, int64_t i) HWY_ATTR {
    const auto size = hn::LoadU(d, sizes + i);
    hn::StoreU(hn::Mul(size, size), d, sizes + i);
  });
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(sizes_of_f64);
HWY_EXPORT(sizes_of_f32);
HWY_EXPORT(square_sizes_simd);

bool sizes_in_f32(const std::vector<double>& values, Power power, std::vector<float>& out) {
  out.resize(values.size());
  return HWY_DYNAMIC_DISPATCH(sizes_of_f64)(values.data(), std::ssize(values), power, out.data());
}

bool sizes_in_f32(const std::vector<float>& values, Power power, std::vector<float>& out) {
  out.resize(values.size());
  return HWY_DYNAMIC_DISPATCH(sizes_of_f32)(values.data(), std::ssize(values), power, out.data());
}

void square_sizes(std::span<float> sizes) {
  HWY_DYNAMIC_DISPATCH(square_sizes_simd)(sizes.data(), std::ssize(sizes));
}

}  // namespace conform
#endif
