// A loop over whole vectors and then single lanes, included once per Highway target.
#if defined(CONFORM_REFERENCES_SIMD_LOOP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CONFORM_REFERENCES_SIMD_LOOP_INL_H
#undef CONFORM_REFERENCES_SIMD_LOOP_INL_H
#else
#define CONFORM_REFERENCES_SIMD_LOOP_INL_H
#endif

#include <cstdint>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Calls body(tag, i) for vectors of T that together cover [0, count).
template <class T, class Body>
HWY_INLINE void for_each_vector(int64_t count, const Body& body) {
  const hn::ScalableTag<T> whole;
  const auto lanes = static_cast<int64_t>(hn::Lanes(whole));
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) body(whole, i);
  for (; i < count; ++i) body(hn::CappedTag<T, 1>(), i);
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
