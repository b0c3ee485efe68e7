// The rules of bounded.h on the lanes of vectors, included once per Highway target.
#if defined(CONFORM_REFERENCES_SIMD_BOUNDED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef CONFORM_REFERENCES_SIMD_BOUNDED_INL_H
#undef CONFORM_REFERENCES_SIMD_BOUNDED_INL_H
#else
#define CONFORM_REFERENCES_SIMD_BOUNDED_INL_H
#endif

#include <hwy/highway.h>

#include "references/primitives/bounded.h"
#include "references/primitives/simd/bounded_runs.h"
#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {

template <class D, class V>
HWY_INLINE void load_lanes(D d, const BoundedRun& x, int64_t i, V& value, V& error, V& typical) {
  value = hn::LoadU(d, x.value + i);
  error = hn::Abs(hn::LoadU(d, x.error + i));
  typical = hn::Abs(hn::LoadU(d, x.typical + i));
}

// As `bounded`.
template <class D, class V>
HWY_INLINE void settle_lanes(D d, V& error, V& typical) {
  error = hn::Min(error, hn::Mul(typical, hn::Set(d, kDeviations)));
  typical = hn::Min(typical, error);
}

// Of a sum of squares, to eight digits.
template <class D, class V>
HWY_INLINE V root_of([[maybe_unused]] D d, V squares) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // A step of Newton's method is quicker than this instruction set's own root.
  if constexpr (sizeof(V) == 64) {
    const V guess{_mm512_maskz_rsqrt14_pd(0xff, squares.raw)};
    const V first = hn::Mul(squares, guess);
    const V root = hn::MulAdd(hn::NegMulAdd(first, first, squares), hn::Mul(guess, hn::Set(d, 0.5)), first);
    return hn::IfThenElse(hn::Gt(root, hn::Zero(d)), root, squares);
  }
#endif
  return hn::Sqrt(squares);
}

// As `with_error`.
template <class D, class V>
HWY_INLINE void add_error_to_lanes(D d, V most, V& error, V& typical) {
  const auto spread = hn::Mul(most, hn::Set(d, std::numbers::inv_sqrt3));
  error = hn::Add(error, most);
  if (hn::AllTrue(d, hn::Le(spread, hn::Mul(typical, hn::Set(d, 0x1p-12))))) {
    // As where f32 rounds a 16-bit result. This is over the root, by under 2^-25 of it.
    typical = hn::MulAdd(spread, hn::Set(d, 0x1p-13), typical);
  } else {
    const auto root = root_of(d, hn::MulAdd(typical, typical, hn::Mul(spread, spread)));
    typical = hn::Max(root, hn::Max(typical, spread));
  }
  settle_lanes(d, error, typical);
}

template <class D, class V>
HWY_INLINE auto are_within(D d, V value, V error, double largest) {
  return hn::Le(hn::Add(hn::Abs(value), error), hn::Set(d, largest));
}

template <class D, class V>
HWY_INLINE void store_lanes(D d, V value, V error, V typical, const Planes<double>& out, int64_t i) {
  hn::StoreU(value, d, out.value + i);
  hn::StoreU(error, d, out.error + i);
  hn::StoreU(typical, d, out.typical + i);
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
