#include "references/operators/weight_norm/scale_elements.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/operators/weight_norm/scale_elements.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {

void scale_elements_simd(const ElementBlock& block, double tau) {
  const double* directions = block.sources[0];
  const double* gains = block.sources[1];
  const double* reciprocals = block.sources[2];
  const double* relative = block.sources[3];
  const std::array steps = {block.steps[0], block.steps[1], block.steps[2], block.steps[3]};
  double* values = block.values.data();
  double* bounds = block.bounds.data();
  for_each_vector_fetching<double>(std::ssize(block.values), [=](auto d, int64_t i) HWY_ATTR {
    const auto v = hn::LoadU(d, directions + i * steps[0]);
    const auto g = hn::LoadU(d, gains + i * steps[1]);
    const auto w = hn::Mul(hn::Mul(v, g), hn::LoadU(d, reciprocals + i * steps[2]));
    const auto bound = hn::MulAdd(hn::Abs(w), hn::LoadU(d, relative + i * steps[3]),
                                  hn::Mul(hn::Set(d, 2 * tau), hn::Add(hn::Abs(v), hn::Abs(g))));
    // As in total_bound. Every comparison with NaN is false.
    const auto infinity = hn::Set(d, HUGE_VAL);
    hn::StoreU(w, d, values + i);
    hn::StoreU(hn::IfThenElseZero(hn::Lt(hn::Abs(w), infinity),
                                  hn::IfThenElse(hn::Lt(bound, infinity), bound, infinity)),
               d, bounds + i);
  });
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(scale_elements_simd);

void scale_elements(const ElementBlock& block, double tau) {
  HWY_DYNAMIC_DISPATCH(scale_elements_simd)(block, tau);
}

}  // namespace conform
#endif
