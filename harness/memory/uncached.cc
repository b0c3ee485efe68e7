#include "harness/memory/uncached.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "harness/memory/uncached.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

template <class T, class VectorAt>
HWY_INLINE void stream_vectors(int64_t bytes, std::byte* to, const VectorAt& vector_at) {
  const hn::CappedTag<T, 64 / sizeof(T)> d;
  for (size_t i = 0; i < static_cast<size_t>(bytes) / sizeof(T); i += hn::Lanes(d))
    hn::Stream(vector_at(d, i), d, reinterpret_cast<T*>(to) + i);
  hwy::FlushStream();
}

}  // namespace

void copy_uncached_simd(const std::byte* from, int64_t bytes, std::byte* to) {
  stream_vectors<uint8_t>(bytes, to, [=](auto d, size_t i) HWY_ATTR {
    return hn::LoadU(d, reinterpret_cast<const uint8_t*>(from) + i);
  });
}

void fill_uncached_simd(uint32_t word, int64_t bytes, std::byte* to) {
  stream_vectors<uint32_t>(bytes, to, [=](auto d, size_t /*i*/) HWY_ATTR { return hn::Set(d, word); });
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(copy_uncached_simd);
HWY_EXPORT(fill_uncached_simd);

void copy_uncached(const std::byte* from, int64_t bytes, std::byte* to) {
  HWY_DYNAMIC_DISPATCH(copy_uncached_simd)(from, bytes, to);
}

void fill_uncached(uint32_t word, int64_t bytes, std::byte* to) {
  HWY_DYNAMIC_DISPATCH(fill_uncached_simd)(word, bytes, to);
}

}  // namespace conform
#endif
