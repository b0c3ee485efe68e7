// The table of element types, and exact scalar conversions.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace conform {

// What a float format has besides finite numbers.
enum class Specials : uint8_t {
  ieee,               // The top exponent holds the infinities and the NaNs.
  nan_only,           // No infinity, and the largest code of each sign is NaN, as in e4m3fn.
  nan_as_minus_zero,  // No infinity and no -0, whose code is NaN, as in e4m3fnuz.
  none,               // As in e2m1.
  exponent_only,      // A scale, as in e8m0: no sign and no zero, and the largest code is NaN.
};

struct FloatFormat {
  std::string_view name;
  int digits;        // Of the significand, with the implicit bit.
  int min_exponent;  // The smallest normal value is 2^min_exponent.
  int max_exponent;
  Specials specials = Specials::ieee;

  // Of under 16 bits. Kernels store such values, and compute in a wider format.
  [[nodiscard]] constexpr bool is_storage_only() const { return digits < 8; }
  [[nodiscard]] double unit_roundoff() const;
  [[nodiscard]] double smallest_subnormal() const;
  [[nodiscard]] double largest() const;
  // The spacing of values at this magnitude. Past `largest`, the top binade's.
  [[nodiscard]] double ulp(double magnitude) const;
  // To nearest, ties to even, with one rounding. Overflows to infinity, or failing that to NaN, or failing
  // that to the largest value.
  [[nodiscard]] double round(double value) const;

  // A code is a sign, an exponent and a fraction. Precondition: the format is narrower than f32.
  [[nodiscard]] double decode(uint32_t code) const;
  [[nodiscard]] uint32_t encode(double value) const;
};

inline constexpr FloatFormat kF4E2M1{"f4e2m1", 2, 0, 2, Specials::none};
inline constexpr FloatFormat kF8E4M3{"f8e4m3", 4, -6, 8, Specials::nan_only};
inline constexpr FloatFormat kF8E4M3Fnuz{"f8e4m3fnuz", 4, -7, 7, Specials::nan_as_minus_zero};
inline constexpr FloatFormat kF8E5M2{"f8e5m2", 3, -14, 15};
inline constexpr FloatFormat kF8E5M2Fnuz{"f8e5m2fnuz", 3, -15, 15, Specials::nan_as_minus_zero};
inline constexpr FloatFormat kF8E8M0{"f8e8m0", 1, -127, 127, Specials::exponent_only};
inline constexpr FloatFormat kF16{"f16", 11, -14, 15};
inline constexpr FloatFormat kBf16{"bf16", 8, -126, 127};
inline constexpr FloatFormat kTf32{"tf32", 11, -126, 127};
// The running sum of Hopper's fp8 tensor cores.
inline constexpr FloatFormat kFp22{"fp22", 14, -126, 127};
inline constexpr FloatFormat kF32{"f32", 24, -126, 127};
inline constexpr FloatFormat kF64{"f64", 53, -1022, 1023};

// Bytes for memory that nothing should read, repeated: one pattern for each use in `Poison`.
using PoisonPatterns = std::array<uint32_t, 4>;
// Each half is a quiet NaN in f16 and in bf16, and the whole is one in f32.
inline constexpr PoisonPatterns kFloatPoison = {0x7fdb7fdb, 0xffe5ffe5, 0x7fec7fec, 0xffd3ffd3};
// These are quiet NaNs in f64 too.
inline constexpr PoisonPatterns kDoublePoison = {0x7ffb7ffb, 0xfffdfffd, 0x7ffc7ffc, 0xfff9fff9};
inline constexpr PoisonPatterns kIntegerPoison = {0x5b5b5b5b, 0xa5a5a5a5, 0x3c3c3c3c, 0xffd3ffd3};
// An 8-bit float may have just one NaN, which goes around the inputs.
inline constexpr PoisonPatterns kFp8Poison = {0xffffffff, 0xa5a5a5a5, 0x3c3c3c3c, 0xffd3ffd3};
inline constexpr PoisonPatterns kFnuzPoison = {0x80808080, 0xa5a5a5a5, 0x3c3c3c3c, 0xffd3ffd3};
inline constexpr PoisonPatterns kNibblePoison = {0x77777777, 0xdddddddd, 0x33333333, 0xffd3ffd3};

// In the order of kDTypeTable.
enum class DType : uint8_t {
  f16,
  bf16,
  f32,
  s8,
  u8,
  s32,
  boolean,
  f64,
  s64,
  s16,
  f8e4m3,
  f8e4m3fnuz,
  f8e5m2,
  f8e5m2fnuz,
  f8e8m0,
  f4e2m1,
  s4,
  u4,
};

struct DTypeRow {
  DType dtype;
  // In lower case and without a library's prefix. The short name comes first, and NumPy's second.
  std::array<std::string_view, 5> spellings;
  int bits;
  const FloatFormat* format;  // Null for whole numbers, which have a range in its place.
  int64_t lowest;
  int64_t highest;
  uint8_t dlpack_code;
  char npy_kind;  // 'V' for raw bytes, and 0 where a .npy file cannot tell it from other types.
  // Of the `index` fill: a prime that is exact in the dtype, so that no power-of-two mistake in an index
  // lands on an equal value.
  int64_t index_period;
  PoisonPatterns poison;
  bool in_first_release;  // Any other reaches only a backend that asks for it.
};

// clang-format off
inline constexpr auto kDTypeTable = std::to_array<DTypeRow>({
  // dtype         spellings                                      bits format  lowest     highest DLPack .npy index period      poison          first release
  {DType::f16,     {"f16", "float16", "fp16", "half"},            16, &kF16,   0,         0,         2, 'f', 2039,                kFloatPoison,   true},
  {DType::bf16,    {"bf16", "bfloat16"},                          16, &kBf16,  0,         0,         4, 'V', 251,                 kFloatPoison,   true},
  {DType::f32,     {"f32", "float32", "fp32", "float", "single"}, 32, &kF32,   0,         0,         2, 'f', 16777213,            kFloatPoison,   true},
  {DType::s8,      {"s8", "int8", "i8"},                          8,  nullptr, -128,      127,       0, 'i', 127,                 kIntegerPoison, true},
  {DType::u8,      {"u8", "uint8", "ui8"},                        8,  nullptr, 0,         255,       1, 'u', 251,                 kIntegerPoison, true},
  {DType::s32,     {"s32", "int32", "i32", "int"},                32, nullptr, INT32_MIN, INT32_MAX, 0, 'i', 2147483647,          kIntegerPoison, true},
  {DType::boolean, {"bool", "bool", "boolean", "i1"},             8,  nullptr, 0,         1,         6, 'b', 2,                   kIntegerPoison, true},
  {DType::f64,     {"f64", "float64", "fp64", "double"},          64, &kF64,   0,         0,         2, 'f', 9007199254740881,    kDoublePoison,  false},
  {DType::s64,     {"s64", "int64", "i64", "long"},               64, nullptr, INT64_MIN, INT64_MAX, 0, 'i', 2305843009213693951, kIntegerPoison, false},
  {DType::s16,     {"s16", "int16", "i16", "short"},              16, nullptr, INT16_MIN, INT16_MAX, 0, 'i', 32749,               kIntegerPoison, false},
  {DType::f8e4m3,     {"f8e4m3", "float8_e4m3fn", "e4m3", "f8e4m3fn", "fp8_e4m3"}, 8, &kF8E4M3,     0,  0,  10, 0, 17, kFp8Poison,    false},
  {DType::f8e4m3fnuz, {"f8e4m3fnuz", "float8_e4m3fnuz", "e4m3fnuz"},               8, &kF8E4M3Fnuz, 0,  0,  11, 0, 17, kFnuzPoison,   false},
  {DType::f8e5m2,     {"f8e5m2", "float8_e5m2", "e5m2", "fp8_e5m2"},               8, &kF8E5M2,     0,  0,  12, 0, 7,  kFp8Poison,    false},
  {DType::f8e5m2fnuz, {"f8e5m2fnuz", "float8_e5m2fnuz", "e5m2fnuz"},               8, &kF8E5M2Fnuz, 0,  0,  13, 0, 7,  kFnuzPoison,   false},
  {DType::f8e8m0,     {"f8e8m0", "float8_e8m0fnu", "e8m0", "f8e8m0fnu", "ue8m0"},  8, &kF8E8M0,     0,  0,  14, 0, 3,  kFp8Poison,    false},
  {DType::f4e2m1,     {"f4e2m1", "float4_e2m1fn", "e2m1", "f4e2m1fn", "fp4"},      4, &kF4E2M1,     0,  0,  17, 0, 5,  kNibblePoison, false},
  {DType::s4,         {"s4", "int4", "i4"},                                        4, nullptr,      -8, 7,  0,  0, 7,  kNibblePoison, false},
  {DType::u4,         {"u4", "uint4", "ui4"},                                      4, nullptr,      0,  15, 1,  0, 13, kNibblePoison, false},
});
// clang-format on

inline constexpr auto kCaseDTypes = [] {
  std::array<DType, kDTypeTable.size()> dtypes{};
  std::ranges::transform(kDTypeTable, dtypes.begin(), &DTypeRow::dtype);
  return dtypes;
}();

constexpr const DTypeRow& row_of(DType dtype) { return kDTypeTable[static_cast<size_t>(dtype)]; }

constexpr std::string_view name_of(DType dtype) { return row_of(dtype).spellings[0]; }
// Takes the short names and the usual other spellings, in either case.
std::optional<DType> parse_dtype(std::string_view text);
// Each once, with the short name first.
std::vector<std::string_view> spellings_of(DType dtype);

// The bytes of an element in a TensorView. A 4-bit one takes the low half of a byte, and the other is zero.
constexpr int64_t size_of(DType dtype) { return (row_of(dtype).bits + 7) / 8; }
// Two elements share a byte in a backend's memory and in files.
constexpr bool is_packed(DType dtype) { return row_of(dtype).bits < 8; }
constexpr bool is_float(DType dtype) { return row_of(dtype).format != nullptr; }
// Precondition: is_float(dtype).
constexpr const FloatFormat& format_of(DType dtype) { return *row_of(dtype).format; }

constexpr bool is_storage_only(DType dtype) { return is_float(dtype) && format_of(dtype).is_storage_only(); }

// The ends of the finite range. s64's highest is rounded up to 2^63 here, and exact in its row.
double lowest_of(DType dtype);
double highest_of(DType dtype);

// Rounds an s64 beyond 2^53.
double load_scalar(DType dtype, const std::byte* element);
// Floats are rounded once. Precondition for other types: `value` is a whole number from lowest_of to
// highest_of.
void store_scalar(DType dtype, double value, std::byte* element);

// Precondition of these two: the dtype is not a float.
int64_t load_integer(DType dtype, const std::byte* element);
// Wraps. A bool is true for anything but 0.
void store_integer(DType dtype, int64_t value, std::byte* element);

// Holds any element of any dtype exactly, on its way from or to a file.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

Number lowest_number(DType dtype);
Number highest_number(DType dtype);
// For a float type, whether the value neither overflows nor is a special that it lacks. Otherwise, whether it
// is a whole number in range.
bool can_hold(DType dtype, Number value);
Number load_number(DType dtype, const std::byte* element);
// Floats are rounded once. Precondition for other types: can_hold.
void store_number(DType dtype, Number value, std::byte* element);
// Reads back as the same number: every digit of an integer type's, and the fewest of a double's.
std::string to_string(Number value, DType dtype);

// For a message: enough digits to tell it from any other value of the dtype.
std::string number_text(Number value, DType dtype);

// An element's bytes as an unsigned number.
uint64_t load_bits(DType dtype, const std::byte* element);

}  // namespace conform
