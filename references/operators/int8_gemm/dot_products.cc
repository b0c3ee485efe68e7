#include "references/operators/int8_gemm/dot_products.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/operators/int8_gemm/dot_products.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

const hn::CappedTag<uint8_t, kDotRowBytesMultiple> kBytes;
const hn::CappedTag<int16_t, kDotRowBytesMultiple / 2> kNarrow;
#if HWY_TARGET == HWY_SCALAR
const hn::Rebind<int32_t, decltype(kNarrow)> kWide;
#else
const hn::RepartitionToWide<decltype(kNarrow)> kWide;
#endif
using Narrow = hn::Vec<decltype(kNarrow)>;
using Wide = hn::Vec<decltype(kWide)>;

// Some targets spread a widening product over two vectors. The others leave `high` at zero.
HWY_INLINE void accumulate(Narrow a, Narrow b, Wide& low, Wide& high) {
  low = hn::ReorderWidenMulAccumulate(kWide, a, b, low, high);
}

HWY_INLINE uint32_t total(Wide low, Wide high) {
  return static_cast<uint32_t>(hn::GetLane(hn::SumOfLanes(kWide, hn::Add(low, high))));
}

// A way to multiply: a step of one dot product, and the tile of them that fills the registers.
struct InPairs {
  static constexpr int kRows = 3;
  static constexpr int kColumns = 4;

  static HWY_INLINE int64_t step() { return static_cast<int64_t>(hn::Lanes(kNarrow)); }

  static HWY_INLINE void add(const int16_t* a, const int16_t* b, Wide& low, Wide& high) {
    accumulate(hn::LoadU(kNarrow, a), hn::LoadU(kNarrow, b), low, high);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
    // Without this g++ copies every sum to another register and back at each step.
    auto raw = low.raw;
    asm("" : "+v"(raw));
    low.raw = raw;
#endif
  }
};

template <int>
using Sum = Wide;

// SVE's vectors have no size and make no arrays, so a tile's sums are parameters.
template <class Way, class Indices = std::make_integer_sequence<int, Way::kRows * Way::kColumns>>
struct Tile;

template <class Way, int... kI>
struct Tile<Way, std::integer_sequence<int, kI...>> {
  template <class A, class B>
  static HWY_INLINE void add(const A* a, const B* b, int64_t depth, uint32_t* sums, int64_t pitch) {
    add_from<A, B>(a, b, depth, sums, pitch, Sum<kI>(hn::Zero(kWide))..., Sum<kI>(hn::Zero(kWide))...);
  }

  template <class A, class B>
  static HWY_INLINE void add_from(const A* a, const B* b, int64_t depth, uint32_t* sums, int64_t pitch,
                                  Sum<kI>... low, Sum<kI>... high) {
    for (int64_t k = 0; k < depth; k += Way::step())
      (Way::add(a + kI % Way::kRows * depth + k, b + kI / Way::kRows * depth + k, low, high), ...);
    ((sums[kI % Way::kRows * pitch + kI / Way::kRows] += total(low, high)), ...);
  }
};

template <class Way, class A, class B>
void add_tiles(DotShape shape, const A* a, const B* b, uint32_t* sums) {
  // This many rows of a stay in the second cache, while a tile's rows of b stay in the first.
  constexpr int64_t kCachedRows = 16 * Way::kRows;
  const auto [rows, columns, depth] = shape;
  for (int64_t first = 0; first < rows; first += kCachedRows) {
    for (int64_t n = 0; n < columns; n += Way::kColumns) {
      for (int64_t m = first; m < std::min(rows, first + kCachedRows); m += Way::kRows)
        Tile<Way>::add(a + m * depth, b + n * depth, depth, sums + m * columns + n, columns);
    }
  }
}

template <class Stored>
int32_t widen_stored_row(const Stored* elements, int64_t count, int16_t* out) {
  const auto lanes = static_cast<int64_t>(hn::Lanes(kNarrow));
  Wide low = hn::Zero(kWide);
  Wide high = low;
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    const Narrow values =
        hn::PromoteTo(kNarrow, hn::LoadU(hn::Rebind<Stored, decltype(kNarrow)>(), elements + i));
    hn::StoreU(values, kNarrow, out + i);
    accumulate(values, hn::Set(kNarrow, 1), low, high);
  }
  std::copy(elements + i, elements + count, out + i);
  return std::accumulate(out + i, out + count, static_cast<int32_t>(total(low, high)));
}

}  // namespace

int32_t widen_row_simd(DType dtype, const std::byte* elements, int64_t count, int16_t* out) {
  if (dtype == DType::s8) return widen_stored_row(reinterpret_cast<const int8_t*>(elements), count, out);
  return widen_stored_row(reinterpret_cast<const uint8_t*>(elements), count, out);
}

// Flipping the top bit of an s8 gives the u8 that is 128 more, and the reverse.
int32_t shift_row_simd(DType dtype, const uint8_t* elements, int64_t count, DType held, uint8_t* out) {
  const uint8_t to_unsigned = dtype == DType::s8 ? 0x80 : 0;
  const uint8_t to_held = held == DType::s8 ? 0x80 : 0;
  const auto lanes = static_cast<int64_t>(hn::Lanes(kBytes));
  auto sums = hn::SumsOf8(hn::Zero(kBytes));
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    const auto values = hn::Xor(hn::LoadU(kBytes, elements + i), hn::Set(kBytes, to_unsigned));
    sums = hn::Add(sums, hn::SumsOf8(values));
    hn::StoreU(hn::Xor(values, hn::Set(kBytes, to_held)), kBytes, out + i);
  }
  auto sum = static_cast<int64_t>(hn::GetLane(hn::SumOfLanes(hn::DFromV<decltype(sums)>(), sums)));
  for (; i < count; ++i) {
    sum += elements[i] ^ to_unsigned;
    out[i] = elements[i] ^ to_unsigned ^ to_held;
  }
  return static_cast<int32_t>(sum - count * to_held);
}

void add_pair_products_simd(DotShape shape, const int16_t* a, const int16_t* b, uint32_t* sums) {
  add_tiles<InPairs>(shape, a, b, sums);
}

#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX3

// Highway 1.0 has no name for this instruction.
struct InBytes {
  static constexpr int kRows = 4;
  static constexpr int kColumns = 6;

  static HWY_INLINE int64_t step() { return kDotRowBytesMultiple; }

  static HWY_INLINE void add(const uint8_t* a, const int8_t* b, Wide& low, Wide& /*high*/) {
    auto raw = low.raw;
    asm("vpdpbusd %2, %1, %0"
        : "+v"(raw)
        : "v"(hn::LoadU(kBytes, a).raw), "v"(hn::LoadU(hn::RebindToSigned<decltype(kBytes)>(), b).raw));
    low.raw = raw;
  }
};

bool can_multiply_bytes_simd() { return __builtin_cpu_supports("avx512vnni"); }

void add_byte_products_simd(DotShape shape, const uint8_t* a, const int8_t* b, uint32_t* sums) {
  add_tiles<InBytes>(shape, a, b, sums);
}

#else

bool can_multiply_bytes_simd() { return false; }

void add_byte_products_simd(DotShape /*shape*/, const uint8_t* /*a*/, const int8_t* /*b*/,
                            uint32_t* /*sums*/) {
  throw std::logic_error("this processor has no exact product of bytes");
}

#endif

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(can_multiply_bytes_simd);
HWY_EXPORT(widen_row_simd);
HWY_EXPORT(shift_row_simd);
HWY_EXPORT(add_pair_products_simd);
HWY_EXPORT(add_byte_products_simd);

bool can_multiply_bytes() { return HWY_DYNAMIC_DISPATCH(can_multiply_bytes_simd)(); }

int32_t widen_row(DType dtype, const std::byte* elements, int64_t count, int16_t* out) {
  return HWY_DYNAMIC_DISPATCH(widen_row_simd)(dtype, elements, count, out);
}

int32_t shift_row(DType dtype, const std::byte* elements, int64_t count, DType held, std::byte* out) {
  return HWY_DYNAMIC_DISPATCH(shift_row_simd)(dtype, reinterpret_cast<const uint8_t*>(elements), count, held,
                                              reinterpret_cast<uint8_t*>(out));
}

void add_dot_products(const DotShape& shape, const int16_t* a, const int16_t* b, uint32_t* sums) {
  HWY_DYNAMIC_DISPATCH(add_pair_products_simd)(shape, a, b, sums);
}

void add_dot_products(const DotShape& shape, const uint8_t* a, const int8_t* b, uint32_t* sums) {
  HWY_DYNAMIC_DISPATCH(add_byte_products_simd)(shape, a, b, sums);
}

}  // namespace conform
#endif
