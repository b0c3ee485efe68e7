// Highway 1.0's emulated f16 conversion is wrong and its bf16 demotion truncates, so both are done here
// with integer operations.
#include "references/tensor/convert.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <type_traits>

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
template <class DI, class VI>
HWY_INLINE auto round_off(DI di, VI magnitude, int dropped) {
  const auto odd = hn::And(hn::ShiftRightSame(magnitude, dropped), hn::Set(di, 1));
  return hn::ShiftRightSame(hn::Add(hn::Add(magnitude, odd), hn::Set(di, (1 << (dropped - 1)) - 1)), dropped);
}

// Precondition: `magnitude` is not NaN.
template <class DI, class VI>
HWY_INLINE auto magnitude_to_f16(DI di, VI magnitude) {
  const hn::Rebind<float, DI> df;
  // The spacing of floats near one half is that of f16's subnormals, so this addition rounds to them.
  const auto half = hn::Set(df, 0.5F);
  const auto subnormal =
      hn::Sub(hn::BitCast(di, hn::Add(hn::BitCast(df, magnitude), half)), hn::BitCast(di, half));
  const auto normal = round_off(di, hn::Sub(magnitude, hn::Set(di, kExponentRebias)), 13);
  const auto is_subnormal = hn::Lt(magnitude, hn::Set(di, kExponentRebias + (1 << 23)));
  return hn::Min(hn::IfThenElse(is_subnormal, subnormal, normal), hn::Set(di, 0x7c00));
}

template <bool kToF16>
void narrow_to_16_bits(const float* values, int64_t count, uint16_t* out) {
  for_each_vector<int32_t>(count, [&](auto di, int64_t i) HWY_ATTR {
    const auto bits = hn::BitCast(di, hn::LoadU(hn::Rebind<float, decltype(di)>(), values + i));
    const auto magnitude = hn::And(bits, hn::Set(di, 0x7fffffff));
    const auto capped = hn::Min(magnitude, hn::Set(di, kF32Infinity));
    const auto rounded = kToF16 ? magnitude_to_f16(di, capped) : round_off(di, capped, 16);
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

// Stores a vector of s32, f32 or f64 as the tag's floats.
template <class D, class V>
HWY_INLINE void store_as(D d, V value, hn::TFromD<D>* out) {
  using From = hn::TFromV<V>;
  using To = hn::TFromD<D>;
  if constexpr (std::is_same_v<From, To>) {
    hn::StoreU(value, d, out);
  } else if constexpr (sizeof(From) < sizeof(To)) {
    hn::StoreU(hn::PromoteTo(d, value), d, out);
  } else {
    hn::StoreU(hn::ConvertTo(d, value), d, out);
  }
}

// `decode` turns a vector of the elements into one that store_as takes.
template <class Stored, class Wide, class Decode>
HWY_INLINE void widen_with(const std::byte* elements, int64_t count, Wide* out, const Decode& decode) {
  const auto* stored = reinterpret_cast<const Stored*>(elements);
  for_each_vector_unrolled<Wide>(
      count,
      [=](auto d, int64_t i) HWY_ATTR {
        const hn::Rebind<int32_t, decltype(d)> di;
        store_as(d, decode(di, hn::LoadU(hn::Rebind<Stored, decltype(d)>(), stored + i)), out + i);
      },
      [=](int64_t i) HWY_ATTR {
        for (size_t at = 0; at < 4 * hn::Lanes(hn::ScalableTag<Wide>()); at += 64 / sizeof(Stored))
          prefetch_next_block(stored + i + at);
      });
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && !defined(HWY_DISABLE_F16C)

template <class Wide>
void widen_f16(const std::byte* elements, int64_t count, Wide* out) {
  widen_with<hwy::float16_t>(elements, count, out, [](auto di, auto halves) HWY_ATTR {
    return hn::PromoteTo(hn::Rebind<float, decltype(di)>(), halves);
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

template <class Wide>
void widen_f16(const std::byte* elements, int64_t count, Wide* out) {
  widen_with<uint16_t>(elements, count, out,
                       [](auto di, auto bits) HWY_ATTR { return f16_to_f32(di, hn::PromoteTo(di, bits)); });
}

void narrow_to_f16(const float* values, int64_t count, std::byte* out) {
  narrow_to_16_bits<true>(values, count, reinterpret_cast<uint16_t*>(out));
}

#endif

// A sign, an exponent and a fraction in a byte.
bool has_small_codes(DType dtype) {
  return is_float(dtype) && size_of(dtype) == 1 && format_of(dtype).specials != Specials::exponent_only;
}

// How they differ from f32's.
struct SmallCodes {
  explicit SmallCodes(const FloatFormat& format)
      : dropped(kF32.digits - format.digits),
        rebias((format.min_exponent - kF32.min_exponent) << 23),
        largest((std::bit_cast<int32_t>(static_cast<float>(format.largest())) - rebias) >> dropped),
        sign_bit(static_cast<int32_t>(std::bit_ceil(static_cast<uint32_t>(largest + 1)))) {}

  int dropped;
  int32_t rebias;
  int32_t largest;  // Of the finite ones.
  int32_t sign_bit;
};

template <class Wide>
void widen_scalars(DType dtype, const std::byte* elements, int64_t count, Wide* out) {
  if (size_of(dtype) > 1) {
    for (int64_t i = 0; i < count; ++i)
      out[i] = static_cast<Wide>(load_scalar(dtype, elements + i * size_of(dtype)));
    return;
  }
  static const auto kValues = [] {
    std::array<std::array<Wide, 256>, kDTypeTable.size()> values{};
    for (const DType each : kCaseDTypes) {
      for (size_t code = 0; code < 256 && size_of(each) == 1; ++code) {
        const auto element = static_cast<std::byte>(code);
        values[static_cast<size_t>(each)][code] = static_cast<Wide>(load_scalar(each, &element));
      }
    }
    return values;
  }();
  for (int64_t i = 0; i < count; ++i)
    out[i] = kValues[static_cast<size_t>(dtype)][static_cast<size_t>(elements[i])];
}

bool are_finite(const FloatFormat& format, const uint8_t* elements, int64_t count) {
  const SmallCodes codes(format);
  const bool has_one_zero = format.specials == Specials::nan_as_minus_zero;
  return all_of_vectors<uint8_t>(count, [=](auto d, int64_t i) HWY_ATTR {
    const auto code = hn::LoadU(d, elements + i);
    const auto size = hn::And(code, hn::Set(d, static_cast<uint8_t>(codes.sign_bit - 1)));
    return has_one_zero ? hn::Not(hn::Eq(code, hn::Set(d, static_cast<uint8_t>(codes.sign_bit))))
                        : hn::Eq(size, hn::Min(size, hn::Set(d, static_cast<uint8_t>(codes.largest))));
  });
}

// False, with nothing written, if a code is not finite.
template <class Wide>
bool widen_8_bits(const FloatFormat& format, const std::byte* elements, int64_t count, Wide* out) {
  const SmallCodes codes(format);
  const auto step = static_cast<float>(format.smallest_subnormal());
  const int32_t first_normal = 1 << (format.digits - 1);
  const int sign_shift = std::countl_zero(static_cast<uint32_t>(codes.sign_bit));
  if (!are_finite(format, reinterpret_cast<const uint8_t*>(elements), count)) return false;
  widen_with<uint8_t>(elements, count, out, [=](auto di, auto bytes) HWY_ATTR {
    const hn::Rebind<float, decltype(di)> df;
    const auto code = hn::PromoteTo(di, bytes);
    const auto size = hn::And(code, hn::Set(di, codes.sign_bit - 1));
    const auto normal = hn::Add(hn::ShiftLeftSame(size, codes.dropped), hn::Set(di, codes.rebias));
    const auto subnormal = hn::BitCast(di, hn::Mul(hn::ConvertTo(df, size), hn::Set(df, step)));
    const auto magnitude = hn::IfThenElse(hn::Lt(size, hn::Set(di, first_normal)), subnormal, normal);
    return hn::BitCast(
        df, hn::Or(magnitude, hn::ShiftLeftSame(hn::And(code, hn::Set(di, codes.sign_bit)), sign_shift)));
  });
  return true;
}

template <class Wide>
void widen_to(DType dtype, const std::byte* elements, int64_t count, Wide* out) {
  const auto promoted = [](auto di, auto bits) HWY_ATTR { return hn::PromoteTo(di, bits); };
  const auto same = [](auto /*di*/, auto value) HWY_ATTR { return value; };
  switch (dtype) {
    case DType::f16:
      return widen_f16(elements, count, out);
    case DType::bf16:
      return widen_with<uint16_t>(elements, count, out, [](auto di, auto bits) HWY_ATTR {
        return hn::BitCast(hn::Rebind<float, decltype(di)>(), hn::ShiftLeft<16>(hn::PromoteTo(di, bits)));
      });
    case DType::s8:
      return widen_with<int8_t>(elements, count, out, promoted);
    case DType::u8:
    case DType::boolean:
      return widen_with<uint8_t>(elements, count, out, promoted);
    case DType::f32:
      return widen_with<float>(elements, count, out, same);
    case DType::s32:
      return widen_with<int32_t>(elements, count, out, same);
    case DType::f64:
      return for_each_vector<double>(count, [&](auto d, int64_t i) HWY_ATTR {
        const auto value = hn::LoadU(d, reinterpret_cast<const double*>(elements) + i);
        const hn::Rebind<Wide, decltype(d)> wide;
        if constexpr (std::is_same_v<Wide, double>) {
          hn::StoreU(value, wide, out + i);
        } else {
          hn::StoreU(hn::DemoteTo(wide, value), wide, out + i);
        }
      });
    default:
      if (!has_small_codes(dtype) || !widen_8_bits(format_of(dtype), elements, count, out))
        widen_scalars(dtype, elements, count, out);
  }
}

// False, with `out` clobbered, if a value is NaN or past the format's largest.
bool narrow_to_8_bits(const FloatFormat& format, const float* values, int64_t count, uint8_t* out) {
  const SmallCodes codes(format);
  const auto largest = std::bit_cast<int32_t>(static_cast<float>(format.largest()));
  const int32_t smallest_normal = codes.rebias + (1 << 23);
  // The spacing of floats near this is that of the format's subnormals.
  const auto magic = static_cast<float>(format.smallest_subnormal() * 0x1p23);
  const int32_t least_signed = format.specials == Specials::nan_as_minus_zero ? 1 : 0;
  bool fits = true;
  for_each_vector<int32_t>(count, [&](auto di, int64_t i) HWY_ATTR {
    const hn::Rebind<float, decltype(di)> df;
    const auto bits = hn::BitCast(di, hn::LoadU(df, values + i));
    const auto size = hn::And(bits, hn::Set(di, 0x7fffffff));
    fits &= hn::AllFalse(di, hn::Gt(size, hn::Set(di, largest)));
    const auto subnormal = hn::Sub(hn::BitCast(di, hn::Add(hn::BitCast(df, size), hn::Set(df, magic))),
                                   hn::BitCast(di, hn::Set(df, magic)));
    const auto normal =
        round_off(di, hn::Sub(hn::Min(size, hn::Set(di, largest)), hn::Set(di, codes.rebias)), codes.dropped);
    const auto code = hn::IfThenElse(hn::Lt(size, hn::Set(di, smallest_normal)), subnormal, normal);
    const auto sign = hn::IfThenZeroElse(hn::Lt(code, hn::Set(di, least_signed)),
                                         hn::And(hn::ShiftRight<31>(bits), hn::Set(di, codes.sign_bit)));
    const hn::Rebind<uint8_t, decltype(di)> d8;
    hn::StoreU(hn::DemoteTo(d8, hn::Or(code, sign)), d8, out + i);
  });
  return fits;
}

}  // namespace

void widen_to_f64(DType dtype, const std::byte* elements, int64_t count, double* out) {
  widen_to(dtype, elements, count, out);
}

void widen_to_f32(DType dtype, const std::byte* elements, int64_t count, float* out) {
  widen_to(dtype, elements, count, out);
}

void narrow_simd(DType dtype, const float* values, int64_t count, std::byte* out) {
  if (dtype == DType::f16) {
    narrow_to_f16(values, count, out);
  } else if (dtype == DType::bf16) {
    narrow_to_16_bits<false>(values, count, reinterpret_cast<uint16_t*>(out));
  } else if (dtype == DType::f32) {
    std::copy_n(values, count, reinterpret_cast<float*>(out));
  } else if (!has_small_codes(dtype) ||
             !narrow_to_8_bits(format_of(dtype), values, count, reinterpret_cast<uint8_t*>(out))) {
    for (int64_t i = 0; i < count; ++i) store_scalar(dtype, values[i], out + i * size_of(dtype));
  }
}

}  // namespace conform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace conform {

HWY_EXPORT(widen_to_f64);
HWY_EXPORT(widen_to_f32);
HWY_EXPORT(narrow_simd);

void widen(DType dtype, const std::byte* elements, int64_t count, double* out) {
  HWY_DYNAMIC_DISPATCH(widen_to_f64)(dtype, elements, count, out);
}

void widen(DType dtype, const std::byte* elements, int64_t count, float* out) {
  HWY_DYNAMIC_DISPATCH(widen_to_f32)(dtype, elements, count, out);
}

void narrow(DType dtype, const float* values, int64_t count, std::byte* out) {
  HWY_DYNAMIC_DISPATCH(narrow_simd)(dtype, values, count, out);
}

}  // namespace conform
#endif
