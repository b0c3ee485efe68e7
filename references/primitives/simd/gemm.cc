#include "references/primitives/simd/gemm.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "references/tensor/read_ahead.h"
#include "references/tensor/transpose.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/primitives/simd/gemm.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A tile of sums fills three quarters of the registers: 16 of them up to AVX2, and 32 on the rest.
constexpr size_t kTileRows = 6;
constexpr size_t kTileVectors = HWY_ARCH_X86 && HWY_TARGET > HWY_AVX3 ? 2 : 4;
constexpr size_t kMostVectorBytes = 64;

template <class T>
using Tag = hn::CappedTag<T, kMostVectorBytes / sizeof(T)>;

template <class T>
HWY_INLINE int64_t panel_width() {
  return static_cast<int64_t>(kTileVectors * hn::Lanes(Tag<T>()));
}

// Packed integers were written as their parts.
template <class T>
HWY_INLINE T element_at(const T* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

struct Floats {
  static constexpr int64_t kRun = kGemmRun;

  template <class V>
  static HWY_INLINE V add(V a, V b, V sum) {
    return hn::MulAdd(a, b, sum);
  }
};

struct Pairs {
  static constexpr int64_t kRun = 2 * kGemmRun;

  template <class V>
  static HWY_INLINE V add(V a, V b, V sum) {
#if HWY_TARGET == HWY_SCALAR
    const auto low = [](V x) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(x)); };
    return hn::Add(sum,
                   hn::Add(hn::Mul(low(a), low(b)), hn::Mul(hn::ShiftRight<16>(a), hn::ShiftRight<16>(b))));
#else
    const Tag<int32_t> d;
    const hn::Repartition<int16_t, Tag<int32_t> > halves;
    V high = hn::Zero(d);
    const V low =
        hn::ReorderWidenMulAccumulate(d, hn::BitCast(halves, a), hn::BitCast(halves, b), hn::Zero(d), high);
    const V products = hn::RearrangeToOddPlusEven(low, high);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    // Given an addition, g++ would copy each sum to another register at every step.
    auto raw = sum.raw;
    asm("vpaddd %1, %0, %0" : "+v"(raw) : "v"(products.raw));
    return V{raw};
#else
    return hn::Add(sum, products);
#endif
#endif
  }
};

// Where each row of a tile lies. A tile with too few rows repeats its last.
template <class T>
using TileRows = std::array<T*, kTileRows>;

// The sums are a parameter each, since SVE's vectors cannot be in an array.
template <class Way, class T, size_t... kSum, class... V>
HWY_INLINE void add_tile(const TileRows<const T>& a, const T* panel, const Gemm& part, const TileRows<T>& c,
                         int64_t column, std::index_sequence<kSum...> /*numbers*/, V... sums) {
  const Tag<T> d;
  const size_t lanes = hn::Lanes(d);
  const int64_t depth = part.depth;
#pragma GCC unroll 2
  for (int64_t k = 0; k < depth; ++k, panel += panel_width<T>()) {
    ((sums = Way::add(hn::Set(d, element_at(a[kSum / kTileVectors] + k)),
                      hn::LoadU(d, panel + kSum % kTileVectors * lanes), sums)),
     ...);
  }
  const auto place = [&](size_t sum) { return c[sum / kTileVectors] + column + sum % kTileVectors * lanes; };
  if (!part.overwrites) ((sums = hn::Add(sums, hn::LoadU(d, place(kSum)))), ...);
  (hn::StoreU(sums, d, place(kSum)), ...);
}

// `part` has the rows of one tile, and its columns fill their panels.
template <class Way, class T, size_t... kSum>
HWY_NOINLINE void add_row_of_tiles(const Gemm part, const T* a, const T* panels, int64_t panel_size, T* c,
                                   std::index_sequence<kSum...> numbers) {
  TileRows<const T> a_rows;
  TileRows<T> c_rows;
#pragma GCC unroll 8
  for (size_t i = 0; i < kTileRows; ++i) {
    const int64_t row = std::min(static_cast<int64_t>(i), part.rows - 1);
    a_rows[i] = a + row * part.a_pitch;
    c_rows[i] = c + row * part.c_pitch;
  }
  ReadAhead& ahead = ReadAhead::of_thread();
  for (int64_t column = 0; column < part.columns; column += panel_width<T>(), panels += panel_size) {
    for (size_t i = 0; i < kTileVectors; ++i) ahead.fetch<4>();
    add_tile<Way>(a_rows, panels, part, c_rows, column, numbers,
                  (static_cast<void>(kSum), hn::Zero(Tag<T>()))...);
  }
}

template <class Way, class T>
void add_whole_panels(const Gemm& part, const T* a, const T* panels, int64_t panel_size, T* c) {
  if (part.rows <= 2)
    return add_row_of_tiles<Way>(part, a, panels, panel_size, c,
                                 std::make_index_sequence<2 * kTileVectors>());
  if (part.rows <= 4)
    return add_row_of_tiles<Way>(part, a, panels, panel_size, c,
                                 std::make_index_sequence<4 * kTileVectors>());
  add_row_of_tiles<Way>(part, a, panels, panel_size, c, std::make_index_sequence<kTileRows * kTileVectors>());
}

// The sums of columns that do not fill a panel go through a buffer.
template <class Way, class T>
void add_part(Gemm part, const T* a, const T* panels, int64_t panel_size, T* c) {
  const int64_t width = panel_width<T>();
  const int64_t rest = part.columns % width;
  part.columns -= rest;
  add_whole_panels<Way>(part, a, panels, panel_size, c);
  if (rest == 0) return;
  c += part.columns;
  std::array<T, kTileRows * kTileVectors * hn::MaxLanes(Tag<T>())> buffer{};
  for (int64_t i = 0; i < part.rows; ++i) std::copy_n(c + i * part.c_pitch, rest, &buffer[i * width]);
  add_whole_panels<Way>({part.rows, width, part.depth, part.a_pitch, width, part.overwrites}, a,
                        panels + part.columns / width * panel_size, 0, buffer.data());
  for (int64_t i = 0; i < part.rows; ++i) std::copy_n(&buffer[i * width], rest, c + i * part.c_pitch);
}

// A tile's rows of a stay in the first cache, while a run of the panels streams from the second.
template <class Way, class T>
void add_tiles(const Gemm& gemm, const T* a, const T* panels, T* c) {
  constexpr auto kRows = static_cast<int64_t>(kTileRows);
  constexpr auto kCachedColumns = static_cast<int64_t>(1024 / sizeof(T));
  const int64_t width = panel_width<T>();
  for (int64_t column = 0; column < gemm.columns; column += kCachedColumns) {
    for (int64_t k = 0; k < gemm.depth; k += Way::kRun) {
      for (int64_t row = 0; row < gemm.rows; row += kRows) {
        const Gemm part{std::min(kRows, gemm.rows - row),
                        std::min(kCachedColumns, gemm.columns - column),
                        std::min(Way::kRun, gemm.depth - k),
                        gemm.a_pitch,
                        gemm.c_pitch,
                        gemm.overwrites && k == 0};
        add_part<Way>(part, a + row * gemm.a_pitch + k, panels + column * gemm.depth + k * width,
                      width * gemm.depth, c + row * gemm.c_pitch + column);
      }
    }
  }
}

template <class T>
void pack(const Gemm& gemm, const T* b, bool is_transposed, std::vector<T>& panels) {
  const Tag<T> d;
  const int64_t width = panel_width<T>();
  panels.resize(static_cast<size_t>((gemm.columns + width - 1) / width * width * gemm.depth));
  for (int64_t column = 0; column < gemm.columns; column += width) {
    T* panel = panels.data() + column * gemm.depth;
    const int64_t count = std::min(width, gemm.columns - column);
    if (count < width) std::fill_n(panel, width * gemm.depth, T{});
    if (is_transposed) {
      copy_transposed({reinterpret_cast<const std::byte*>(b + column * gemm.depth), sizeof(T), count,
                       gemm.depth, gemm.depth},
                      reinterpret_cast<std::byte*>(panel), width);
      continue;
    }
    for (const T* row = b + column; row < b + gemm.depth * gemm.columns;
         row += gemm.columns, panel += width) {
      if (count < width) std::copy_n(row, count, panel);
      for (size_t i = 0; count == width && i < kTileVectors; ++i)
        hn::StoreU(hn::LoadU(d, row + i * hn::Lanes(d)), d, panel + i * hn::Lanes(d));
    }
  }
}

#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX3

// Highway 1.0 has no name for this instruction.
struct Bytes {
  static constexpr int64_t kRun = kGemmRun;

  template <class V>
  static HWY_INLINE V add(V a, V b, V sum) {
    auto raw = sum.raw;
    asm("vpdpbusd %2, %1, %0" : "+v"(raw) : "v"(a.raw), "v"(b.raw));
    sum.raw = raw;
    return sum;
  }
};

#endif

}  // namespace

void pack_f64(const Gemm& gemm, const double* b, bool is_transposed, std::vector<double>& panels) {
  pack(gemm, b, is_transposed, panels);
}
void pack_f32(const Gemm& gemm, const float* b, bool is_transposed, std::vector<float>& panels) {
  pack(gemm, b, is_transposed, panels);
}
void pack_s32(const Gemm& gemm, const int32_t* b, bool is_transposed, std::vector<int32_t>& panels) {
  pack(gemm, b, is_transposed, panels);
}

void multiply_f64(const Gemm& gemm, const double* a, const double* panels, double* c) {
  add_tiles<Floats>(gemm, a, panels, c);
}
void multiply_f32(const Gemm& gemm, const float* a, const float* panels, float* c) {
  add_tiles<Floats>(gemm, a, panels, c);
}

void multiply_s32(const Gemm& gemm, Packed packed, const int32_t* a, const int32_t* panels, int32_t* c) {
  if (packed == Packed::two_s16) return add_tiles<Pairs>(gemm, a, panels, c);
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX3
  add_tiles<Bytes>(gemm, a, panels, c);
#else
  throw std::logic_error("this processor has no exact product of bytes");
#endif
}

bool has_byte_product() {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX3
  return __builtin_cpu_supports("avx512vnni");
#else
  return false;
#endif
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(pack_f64);
HWY_EXPORT(pack_f32);
HWY_EXPORT(pack_s32);
HWY_EXPORT(multiply_f64);
HWY_EXPORT(multiply_f32);
HWY_EXPORT(multiply_s32);
HWY_EXPORT(has_byte_product);

void pack_panels(const Gemm& gemm, const double* b, bool is_transposed, std::vector<double>& panels) {
  HWY_DYNAMIC_DISPATCH(pack_f64)(gemm, b, is_transposed, panels);
}
void pack_panels(const Gemm& gemm, const float* b, bool is_transposed, std::vector<float>& panels) {
  HWY_DYNAMIC_DISPATCH(pack_f32)(gemm, b, is_transposed, panels);
}
void pack_panels(const Gemm& gemm, const int32_t* b, bool is_transposed, std::vector<int32_t>& panels) {
  HWY_DYNAMIC_DISPATCH(pack_s32)(gemm, b, is_transposed, panels);
}

void add_product(const Gemm& gemm, const double* a, const double* panels, double* c) {
  HWY_DYNAMIC_DISPATCH(multiply_f64)(gemm, a, panels, c);
}
void add_product(const Gemm& gemm, const float* a, const float* panels, float* c) {
  HWY_DYNAMIC_DISPATCH(multiply_f32)(gemm, a, panels, c);
}
void add_product(const Gemm& gemm, Packed packed, const int32_t* a, const int32_t* panels, int32_t* c) {
  HWY_DYNAMIC_DISPATCH(multiply_s32)(gemm, packed, a, panels, c);
}

bool can_multiply_bytes() { return HWY_DYNAMIC_DISPATCH(has_byte_product)(); }

}  // namespace conform
#endif
