#include "references/tensor/interleave.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/tensor/interleave.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

template <class T>
void interleave_as(Lines lines, std::byte* out) {
  const auto* from = reinterpret_cast<const T*>(lines.first);
  for_each_vector<T>(lines.length, [=](auto d, int64_t i) HWY_ATTR {
    const auto line = [=](int64_t n) HWY_ATTR { return hn::LoadU(d, from + n * lines.spacing + i); };
    T* to = reinterpret_cast<T*>(out) + i * lines.count;
    if (lines.count == 2) hn::StoreInterleaved2(line(0), line(1), d, to);
    if (lines.count == 3) hn::StoreInterleaved3(line(0), line(1), line(2), d, to);
    if (lines.count == 4) hn::StoreInterleaved4(line(0), line(1), line(2), line(3), d, to);
  });
}

}  // namespace

void interleave_simd(const Lines& lines, std::byte* out) {
  if (lines.element_bytes == 2) {
    interleave_as<uint16_t>(lines, out);
  } else {
    interleave_as<uint32_t>(lines, out);
  }
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(interleave_simd);

bool interleave(const Lines& lines, std::byte* out) {
  if (lines.count < 2 || lines.count > 4 || (lines.element_bytes != 2 && lines.element_bytes != 4))
    return false;
  HWY_DYNAMIC_DISPATCH(interleave_simd)(lines, out);
  return true;
}

}  // namespace conform
#endif
