#include "references/primitives/simd/f32_sizes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/primitives/simd/f32_sizes.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {

bool f32_sizes_simd(const double* values, int64_t count, bool squared, float* out) {
  bool in_range = true;
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    const hn::Rebind<float, decltype(d)> narrow;
    const auto size = hn::Abs(hn::LoadU(d, values + i));
    const auto fits =
        hn::And(hn::Ge(size, hn::Set(d, kLeastF32Size)), hn::Le(size, hn::Set(d, kMostF32Size)));
    in_range &= hn::AllTrue(d, hn::Or(fits, hn::Eq(size, hn::Zero(d))));
    hn::StoreU(hn::DemoteTo(narrow, squared ? hn::Mul(size, size) : size), narrow, out + i);
  });
  return in_range;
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

HWY_EXPORT(f32_sizes_simd);
HWY_EXPORT(square_sizes_simd);

bool sizes_in_f32(std::span<const double> values, std::vector<float>& out) {
  out.resize(values.size());
  return HWY_DYNAMIC_DISPATCH(f32_sizes_simd)(values.data(), std::ssize(values), false, out.data());
}

bool squares_in_f32(std::span<const double> values, std::vector<float>& out) {
  out.resize(values.size());
  return HWY_DYNAMIC_DISPATCH(f32_sizes_simd)(values.data(), std::ssize(values), true, out.data());
}

void square_sizes(std::span<float> sizes) {
  HWY_DYNAMIC_DISPATCH(square_sizes_simd)(sizes.data(), std::ssize(sizes));
}

}  // namespace conform
#endif
