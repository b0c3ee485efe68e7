// Highway 1.0's emulated f16 conversion is wrong and its bf16 demotion truncates, so both are done here
// with integer operations.
#include "references/tensor/convert.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "references/tensor/convert.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "references/tensor/loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace conform::HWY_NAMESPACE {
namespace {

constexpr int32_t kF32Infinity = 0x7f800000;
constexpr int32_t kExponentRebias = (127 - 15) << 23;

template <class DI, class VI>
HWY_INLINE auto f16_to_f32(DI di, VI bits) {
  const hn::Rebind<float, DI> df;
  const auto magnitude = hn::And(bits, hn::Set(di, 0x7fff));
  const auto shifted = hn::ShiftLeft<13>(magnitude);
  const auto subnormal = hn::BitCast(di, hn::Mul(hn::ConvertTo(df, magnitude), hn::Set(df, 0x1p-24F)));
  auto result = hn::Add(shifted, hn::Set(di, kExponentRebias));
  result = hn::IfThenElse(hn::Lt(magnitude, hn::Set(di, 0x0400)), subnormal, result);
  result = hn::IfThenElse(hn::Gt(magnitude, hn::Set(di, 0x7bff)), hn::Or(shifted, hn::Set(di, kF32Infinity)),
                          result);
  return hn::BitCast(df, hn::Or(result, hn::ShiftLeft<16>(hn::Xor(bits, magnitude))));
}

// Drops the low bits, to nearest with ties to even.
template <int kDropped, class DI, class VI>
HWY_INLINE auto round_off(DI di, VI magnitude) {
  const auto odd = hn::And(hn::ShiftRight<kDropped>(magnitude), hn::Set(di, 1));
  return hn::ShiftRight<kDropped>(hn::Add(hn::Add(magnitude, odd), hn::Set(di, (1 << (kDropped - 1)) - 1)));
}

// Precondition: `magnitude` is not NaN.
template <class DI, class VI>
HWY_INLINE auto magnitude_to_f16(DI di, VI magnitude) {
  const hn::Rebind<float, DI> df;
  // The spacing of floats near one half is that of f16's subnormals, so this addition rounds to them.
  const auto half = hn::Set(df, 0.5F);
  const auto subnormal =
      hn::Sub(hn::BitCast(di, hn::Add(hn::BitCast(df, magnitude), half)), hn::BitCast(di, half));
  const auto normal = round_off<13>(di, hn::Sub(magnitude, hn::Set(di, kExponentRebias)));
  const auto is_subnormal = hn::Lt(magnitude, hn::Set(di, kExponentRebias + (1 << 23)));
  return hn::Min(hn::IfThenElse(is_subnormal, subnormal, normal), hn::Set(di, 0x7c00));
}

template <bool kToF16>
void narrow_to_16_bits(const float* values, int64_t count, uint16_t* out) {
  for_each_vector<int32_t>(count, [&](auto di, int64_t i) HWY_ATTR {
    const auto bits = hn::BitCast(di, hn::LoadU(hn::Rebind<float, decltype(di)>(), values + i));
    const auto magnitude = hn::And(bits, hn::Set(di, 0x7fffffff));
    const auto capped = hn::Min(magnitude, hn::Set(di, kF32Infinity));
    const auto rounded = kToF16 ? magnitude_to_f16(di, capped) : round_off<16>(di, capped);
    const auto result =
        hn::IfThenElse(hn::Gt(magnitude, capped), hn::Set(di, kToF16 ? 0x7e00 : 0x7fc0), rounded);
    const auto sign = hn::And(hn::ShiftRight<16>(bits), hn::Set(di, 0x8000));
    const hn::Rebind<uint16_t, decltype(di)> d16;
    hn::StoreU(hn::DemoteTo(d16, hn::Or(result, sign)), d16, out + i);
  });
}

// Callers work between their blocks, and the processor's own prefetcher does not run ahead meanwhile.
HWY_INLINE void prefetch_next_block(const void* element) {
  constexpr uintptr_t kBytesAhead = 4096;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the tensor, where no pointer may be formed.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(element) + kBytesAhead), 0, 2);
}

// `decode` turns elements that were promoted to s32 into a vector of s32 or f32.
template <class Stored, class Decode>
HWY_INLINE void widen_small(const std::byte* elements, int64_t count, double* out, const Decode& decode) {
  const auto* stored = reinterpret_cast<const Stored*>(elements);
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    prefetch_next_block(stored + i);
    const hn::Rebind<int32_t, decltype(d)> di;
    const auto promoted = hn::PromoteTo(di, hn::LoadU(hn::Rebind<Stored, decltype(d)>(), stored + i));
    hn::StoreU(hn::PromoteTo(d, decode(di, promoted)), d, out + i);
  });
}

template <class Stored>
void widen_32_bits(const std::byte* elements, int64_t count, double* out) {
  const auto* stored = reinterpret_cast<const Stored*>(elements);
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    prefetch_next_block(stored + i);
    hn::StoreU(hn::PromoteTo(d, hn::LoadU(hn::Rebind<Stored, decltype(d)>(), stored + i)), d, out + i);
  });
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && !defined(HWY_DISABLE_F16C)

void widen_f16(const std::byte* elements, int64_t count, double* out) {
  const auto* stored = reinterpret_cast<const hwy::float16_t*>(elements);
  for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
    prefetch_next_block(stored + i);
    const auto halves = hn::LoadU(hn::Rebind<hwy::float16_t, decltype(d)>(), stored + i);
    hn::StoreU(hn::PromoteTo(d, hn::PromoteTo(hn::Rebind<float, decltype(d)>(), halves)), d, out + i);
  });
}

void narrow_to_f16(const float* values, int64_t count, std::byte* out) {
  for_each_vector<float>(count, [&](auto d, int64_t i) HWY_ATTR {
    const hn::Rebind<hwy::float16_t, decltype(d)> halves;
    const auto value = hn::LoadU(d, values + i);
    // The instruction would keep part of a NaN's payload, and the other targets do not.
    const auto plain = hn::IfThenElse(hn::Eq(value, value), value, hn::CopySignToAbs(hn::Set(d, NAN), value));
    hn::StoreU(hn::DemoteTo(halves, plain), halves, reinterpret_cast<hwy::float16_t*>(out) + i);
  });
}

#else

void widen_f16(const std::byte* elements, int64_t count, double* out) {
  widen_small<uint16_t>(elements, count, out,
                        [](auto di, auto bits) HWY_ATTR { return f16_to_f32(di, bits); });
}

void narrow_to_f16(const float* values, int64_t count, std::byte* out) {
  narrow_to_16_bits<true>(values, count, reinterpret_cast<uint16_t*>(out));
}

#endif

void widen_scalars(DType dtype, const std::byte* elements, int64_t count, double* out) {
  if (size_of(dtype) > 1) {
    for (int64_t i = 0; i < count; ++i) out[i] = load_scalar(dtype, elements + i * size_of(dtype));
    return;
  }
  static const auto kValues = [] {
    std::array<std::array<double, 256>, kDTypeTable.size()> values{};
    for (const DType each : kCaseDTypes) {
      for (size_t code = 0; code < 256 && size_of(each) == 1; ++code) {
        const auto element = static_cast<std::byte>(code);
        values[static_cast<size_t>(each)][code] = load_scalar(each, &element);
      }
    }
    return values;
  }();
  for (int64_t i = 0; i < count; ++i)
    out[i] = kValues[static_cast<size_t>(dtype)][static_cast<size_t>(elements[i])];
}

}  // namespace

void widen_simd(DType dtype, const std::byte* elements, int64_t count, double* out) {
  const auto as_integer = [](auto /*di*/, auto bits) HWY_ATTR { return bits; };
  switch (dtype) {
    case DType::f16:
      widen_f16(elements, count, out);
      break;
    case DType::bf16:
      widen_small<uint16_t>(elements, count, out, [](auto di, auto bits) HWY_ATTR {
        return hn::BitCast(hn::Rebind<float, decltype(di)>(), hn::ShiftLeft<16>(bits));
      });
      break;
    case DType::s8:
      widen_small<int8_t>(elements, count, out, as_integer);
      break;
    case DType::u8:
    case DType::boolean:
      widen_small<uint8_t>(elements, count, out, as_integer);
      break;
    case DType::f32:
      widen_32_bits<float>(elements, count, out);
      break;
    case DType::s32:
      widen_32_bits<int32_t>(elements, count, out);
      break;
    case DType::f64:
      std::copy_n(reinterpret_cast<const double*>(elements), count, out);
      break;
    default:
      widen_scalars(dtype, elements, count, out);
  }
}

void narrow_simd(DType dtype, const float* values, int64_t count, std::byte* out) {
  if (dtype == DType::f16) {
    narrow_to_f16(values, count, out);
  } else if (dtype == DType::bf16) {
    narrow_to_16_bits<false>(values, count, reinterpret_cast<uint16_t*>(out));
  } else if (dtype == DType::f32) {
    std::copy_n(values, count, reinterpret_cast<float*>(out));
  } else {
    for (int64_t i = 0; i < count; ++i) store_scalar(dtype, values[i], out + i * size_of(dtype));
  }
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(widen_simd);
HWY_EXPORT(narrow_simd);

void widen(DType dtype, const std::byte* elements, int64_t count, double* out) {
  HWY_DYNAMIC_DISPATCH(widen_simd)(dtype, elements, count, out);
}

void narrow(DType dtype, const float* values, int64_t count, std::byte* out) {
  HWY_DYNAMIC_DISPATCH(narrow_simd)(dtype, values, count, out);
}

}  // namespace conform
#endif
