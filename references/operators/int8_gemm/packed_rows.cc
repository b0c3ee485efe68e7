#include "references/operators/int8_gemm/packed_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/operators/int8_gemm/packed_rows.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

// Flipping the top bit of an s8 gives the u8 that is 128 more, and the reverse.
uint8_t top_bit_if_signed(DType dtype) { return dtype == DType::s8 ? 0x80 : 0; }

// Of the elements as u8.
int64_t unsigned_sum(DType dtype, const uint8_t* elements, int64_t count) {
  const hn::ScalableTag<uint8_t> d;
  const uint8_t flip = top_bit_if_signed(dtype);
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  auto sums = hn::SumsOf8(hn::Zero(d));
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes)
    sums = hn::Add(sums, hn::SumsOf8(hn::Xor(hn::LoadU(d, elements + i), hn::Set(d, flip))));
  auto sum = static_cast<int64_t>(hn::GetLane(hn::SumOfLanes(hn::DFromV<decltype(sums)>(), sums)));
  for (; i < count; ++i) sum += elements[i] ^ flip;
  return sum;
}

}  // namespace

int32_t widen_row_simd(DType dtype, const uint8_t* elements, int64_t count, uint8_t* out) {
  const uint8_t flip = top_bit_if_signed(dtype);
  for_each_vector<int16_t>(count, [=](auto d, int64_t i) HWY_ATTR {
    const hn::Rebind<uint8_t, decltype(d)> bytes;
    const auto raised = hn::PromoteTo(d, hn::Xor(hn::LoadU(bytes, elements + i), hn::Set(bytes, flip)));
    hn::StoreU(hn::Sub(raised, hn::Set(d, flip)), d, reinterpret_cast<int16_t*>(out) + i);
  });
  return static_cast<int32_t>(unsigned_sum(dtype, elements, count) - count * flip);
}

int32_t shift_row_simd(DType dtype, const uint8_t* elements, int64_t count, DType held, uint8_t* out) {
  const uint8_t flip = top_bit_if_signed(dtype) ^ top_bit_if_signed(held);
  for_each_vector<uint8_t>(count, [=](auto d, int64_t i) HWY_ATTR {
    hn::StoreU(hn::Xor(hn::LoadU(d, elements + i), hn::Set(d, flip)), d, out + i);
  });
  return static_cast<int32_t>(unsigned_sum(dtype, elements, count) - count * top_bit_if_signed(held));
}

void add_row_simd(const uint32_t* terms, int64_t count, uint32_t* sums) {
  for_each_vector<uint32_t>(count, [=](auto d, int64_t i) HWY_ATTR {
    hn::StoreU(hn::Add(hn::LoadU(d, sums + i), hn::LoadU(d, terms + i)), d, sums + i);
  });
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(widen_row_simd);
HWY_EXPORT(shift_row_simd);
HWY_EXPORT(add_row_simd);

int32_t widen_row(DType dtype, const std::byte* elements, int64_t count, std::byte* out) {
  return HWY_DYNAMIC_DISPATCH(widen_row_simd)(dtype, reinterpret_cast<const uint8_t*>(elements), count,
                                              reinterpret_cast<uint8_t*>(out));
}

int32_t shift_row(DType dtype, const std::byte* elements, int64_t count, DType held, std::byte* out) {
  return HWY_DYNAMIC_DISPATCH(shift_row_simd)(dtype, reinterpret_cast<const uint8_t*>(elements), count, held,
                                              reinterpret_cast<uint8_t*>(out));
}

void add_row(std::span<const uint32_t> terms, std::span<uint32_t> sums) {
  HWY_DYNAMIC_DISPATCH(add_row_simd)(terms.data(), std::ssize(terms), sums.data());
}

}  // namespace conform
#endif
