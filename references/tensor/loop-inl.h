// What the SIMD files share, included once per Highway target.
#if defined(CONFORM_REFERENCES_SIMD_LOOP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CONFORM_REFERENCES_SIMD_LOOP_INL_H
#undef CONFORM_REFERENCES_SIMD_LOOP_INL_H
#else
#define CONFORM_REFERENCES_SIMD_LOOP_INL_H
#endif

#include <cstdint>

#include <hwy/highway.h>

#include "references/tensor/read_ahead.h"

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

// The same, and whether the mask that the body returns is true throughout.
template <class T, class Body>
HWY_INLINE bool all_of_vectors(int64_t count, const Body& body) {
  const hn::ScalableTag<T> whole;
  const hn::CappedTag<T, 1> one;
  const auto lanes = static_cast<int64_t>(hn::Lanes(whole));
  auto so_far = hn::FirstN(whole, hn::Lanes(whole));
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) so_far = hn::And(so_far, body(whole, i));
  bool holds = hn::AllTrue(whole, so_far);
  for (; i < count; ++i) holds &= hn::AllTrue(one, body(one, i));
  return holds;
}

// As for_each_vector, for a body so short that counting would slow it. each_four(i) comes before four
// vectors.
template <class T, class Body, class EachFour>
HWY_INLINE void for_each_vector_unrolled(int64_t count, const Body& body, const EachFour& each_four) {
  const hn::ScalableTag<T> whole;
  const auto lanes = static_cast<int64_t>(hn::Lanes(whole));
  int64_t i = 0;
  for (; i + 4 * lanes <= count; i += 4 * lanes) {
    each_four(i);
#pragma GCC unroll 4
    for (int64_t vector = 0; vector < 4; ++vector) body(whole, i + vector * lanes);
  }
  for_each_vector<T>(count - i, [&](auto d, int64_t j) HWY_ATTR { body(d, i + j); });
}

// As for_each_vector, for a body that computes on what is in the cache. It serves the thread's ReadAhead.
template <class T, class Body>
HWY_INLINE void for_each_vector_fetching(int64_t count, const Body& body) {
  ReadAhead& ahead = ReadAhead::of_thread();
  for_each_vector_unrolled<T>(count, body, [&](int64_t /*i*/) { ahead.fetch<2>(); });
}

template <class D>
HWY_INLINE auto splat(D d, double value) {
  return hn::Set(d, static_cast<hn::TFromD<D>>(value));
}

// Of f32 or f64 lanes.
template <class D, class V>
HWY_INLINE void store_floats(D /*d*/, V value, float* out) {
  const hn::Rebind<float, D> floats;
  if constexpr (sizeof(hn::TFromD<D>) == sizeof(float)) {
    hn::StoreU(value, floats, out);
  } else {
    hn::StoreU(hn::DemoteTo(floats, value), floats, out);
  }
}

// From f32 or f64 elements.
template <class D, class Real>
HWY_INLINE auto load_doubles(D d, const Real* elements) {
  if constexpr (sizeof(Real) == sizeof(double)) {
    return hn::LoadU(d, elements);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, D>(), elements));
  }
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
