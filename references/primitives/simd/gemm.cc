#include "references/primitives/simd/gemm.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <utility>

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
    sum = hn::Add(sum, hn::RearrangeToOddPlusEven(low, high));
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
    // Without this g++ copies every sum to another register and back at each step.
    auto raw = sum.raw;
    asm("" : "+v"(raw));
    sum.raw = raw;
#endif
    return sum;
#endif
  }
};

// The sums are a parameter each, since SVE's vectors cannot be in an array.
template <class Way, class T, size_t... kSum, class... V>
HWY_INLINE void add_tile(const std::array<const T*, kTileRows>& rows, const T* panel, const Gemm& part, T* c,
                         std::index_sequence<kSum...> /*numbers*/, V... sums) {
  const Tag<T> d;
  const size_t lanes = hn::Lanes(d);
  const int64_t pitch = part.c_pitch;
  for (int64_t k = 0; k < part.depth; ++k, panel += panel_width<T>()) {
    ((sums = Way::add(hn::Set(d, element_at(rows[kSum / kTileVectors] + k)),
                      hn::LoadU(d, panel + kSum % kTileVectors * lanes), sums)),
     ...);
  }
  const auto place = [&](size_t sum) {
    return c + static_cast<int64_t>(sum / kTileVectors) * pitch + sum % kTileVectors * lanes;
  };
  if (!part.overwrites) ((sums = hn::Add(sums, hn::LoadU(d, place(kSum)))), ...);
  (hn::StoreU(sums, d, place(kSum)), ...);
}

template <class Way, class T, size_t... kSum>
HWY_NOINLINE void add_whole_tile(std::array<const T*, kTileRows> rows, const T* panel, const Gemm& part, T* c,
                                 std::index_sequence<kSum...> numbers) {
  add_tile<Way>(rows, panel, part, c, numbers, (static_cast<void>(kSum), hn::Zero(Tag<T>()))...);
}

// `part` is at most a tile. A smaller one repeats its last row, and has its sums in a buffer.
template <class Way, class T>
HWY_INLINE void add_part(const Gemm& part, const T* a, const T* panel, T* c) {
  constexpr std::make_index_sequence<kTileRows * kTileVectors> kNumbers;
  const int64_t width = panel_width<T>();
  std::array<const T*, kTileRows> rows;
  for (int64_t i = 0; i < std::ssize(rows); ++i)
    rows[static_cast<size_t>(i)] = a + std::min(i, part.rows - 1) * part.a_pitch;
  if (part.rows == kTileRows && part.columns == width)
    return add_whole_tile<Way>(rows, panel, part, c, kNumbers);
  std::array<T, kTileRows * kTileVectors * hn::MaxLanes(Tag<T>())> buffer{};
  for (int64_t i = 0; i < part.rows; ++i) std::copy_n(c + i * part.c_pitch, part.columns, &buffer[i * width]);
  Gemm buffered = part;
  buffered.c_pitch = width;
  add_whole_tile<Way>(rows, panel, buffered, buffer.data(), kNumbers);
  for (int64_t i = 0; i < part.rows; ++i) std::copy_n(&buffer[i * width], part.columns, c + i * part.c_pitch);
}

// A tile's rows of a stay in the first cache, while a run of the panels streams from the second.
template <class Way, class T>
void add_tiles(const Gemm& gemm, const T* a, const T* panels, T* c) {
  constexpr auto kRows = static_cast<int64_t>(kTileRows);
  constexpr auto kCachedColumns = static_cast<int64_t>(1024 / sizeof(T));
  const int64_t width = panel_width<T>();
  for (int64_t first = 0; first < gemm.columns; first += kCachedColumns) {
    for (int64_t k = 0; k < gemm.depth; k += Way::kRun) {
      for (int64_t row = 0; row < gemm.rows; row += kRows) {
        for (int64_t column = first; column < std::min(gemm.columns, first + kCachedColumns);
             column += width) {
          const Gemm part{std::min(kRows, gemm.rows - row),
                          std::min(width, gemm.columns - column),
                          std::min(Way::kRun, gemm.depth - k),
                          gemm.a_pitch,
                          gemm.c_pitch,
                          gemm.overwrites && k == 0};
          add_part<Way>(part, a + row * gemm.a_pitch + k, panels + column * gemm.depth + k * width,
                        c + row * gemm.c_pitch + column);
        }
      }
    }
  }
}

// Four rows of b at a time become neighbouring columns, in a part of the panel that stays in the first cache.
template <class T>
HWY_INLINE void transpose_panel(const T* b, int64_t columns, int64_t depth, T* panel) {
  constexpr int64_t kCachedDepth = 64;
  const int64_t width = panel_width<T>();
  for (int64_t begin = 0; begin < depth; begin += kCachedDepth) {
    const int64_t end = std::min(depth, begin + kCachedDepth);
    int64_t j = 0;
    for (const T* row = b; j + 4 <= columns; j += 4, row += 4 * depth) {
      for (int64_t k = begin; k < end; ++k) {
        const std::array four = {element_at(row + k), element_at(row + depth + k),
                                 element_at(row + 2 * depth + k), element_at(row + 3 * depth + k)};
        std::memcpy(panel + k * width + j, four.data(), sizeof four);
      }
    }
    for (; j < columns; ++j) {
      for (int64_t k = begin; k < end; ++k) panel[k * width + j] = element_at(b + j * depth + k);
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
      transpose_panel(b + column * gemm.depth, count, gemm.depth, panel);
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
