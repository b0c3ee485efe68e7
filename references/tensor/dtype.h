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
};

struct FloatFormat {
  std::string_view name;
  int digits;        // Of the significand, with the implicit bit.
  int min_exponent;  // The smallest normal value is 2^min_exponent.
  int max_exponent;
  Specials specials = Specials::ieee;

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

inline constexpr FloatFormat kF16{"f16", 11, -14, 15};
inline constexpr FloatFormat kBf16{"bf16", 8, -126, 127};
inline constexpr FloatFormat kTf32{"tf32", 11, -126, 127};
inline constexpr FloatFormat kF32{"f32", 24, -126, 127};
inline constexpr FloatFormat kF64{"f64", 53, -1022, 1023};

// Bytes for memory that nothing should read, repeated: one pattern for each use in `Poison`.
using PoisonPatterns = std::array<uint32_t, 4>;
// Each half is a quiet NaN in f16 and in bf16, and the whole is one in f32.
inline constexpr PoisonPatterns kFloatPoison = {0x7fdb7fdb, 0xffe5ffe5, 0x7fec7fec, 0xffd3ffd3};
// These are quiet NaNs in f64 too.
inline constexpr PoisonPatterns kDoublePoison = {0x7ffb7ffb, 0xfffdfffd, 0x7ffc7ffc, 0xfff9fff9};
inline constexpr PoisonPatterns kIntegerPoison = {0x5b5b5b5b, 0xa5a5a5a5, 0x3c3c3c3c, 0xffd3ffd3};

// In the order of kDTypeTable.
enum class DType : uint8_t { f16, bf16, f32, s8, u8, s32, boolean, f64, s64 };

struct DTypeRow {
  DType dtype;
  // In lower case and without a library's prefix. The short name comes first, and NumPy's second.
  std::array<std::string_view, 5> spellings;
  int bits;
  const FloatFormat* format;  // Null for whole numbers, which have a range in its place.
  int64_t lowest;
  int64_t highest;
  uint8_t dlpack_code;
  char npy_kind;  // 'V' where NumPy has no such type.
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

constexpr int64_t size_of(DType dtype) { return row_of(dtype).bits / 8; }
constexpr bool is_float(DType dtype) { return row_of(dtype).format != nullptr; }
// Precondition: is_float(dtype).
constexpr const FloatFormat& format_of(DType dtype) { return *row_of(dtype).format; }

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
// For a float type, whether the value does not overflow. Otherwise, whether it is a whole number in range.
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
