#include "references/tensor/dtype.h"

#include <bit>
#include <cctype>
#include <cmath>
#include <cstring>

#include <fmt/format.h>

namespace conform {
namespace {

static_assert(std::endian::native == std::endian::little);
static_assert(std::ranges::all_of(kDTypeTable,
                                  [](const DTypeRow& row) { return &row_of(row.dtype) == &row; }),
              "the rows are in the order of DType");

constexpr int kDoubleBias = 1023;

template <class T>
T load_as(const std::byte* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

void store_bits(DType dtype, uint64_t bits, std::byte* element) {
  if (is_packed(dtype)) bits &= 0xf;
  std::memcpy(element, &bits, static_cast<size_t>(size_of(dtype)));
}

double power_of_two(int exponent) {
  if (exponent <= -kDoubleBias) return std::ldexp(1.0, exponent);
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + kDoubleBias) << 52);
}

uint32_t sign_bit_of(const FloatFormat& format) {
  const auto binades = static_cast<uint32_t>(format.max_exponent - format.min_exponent + 1);
  return std::bit_ceil(binades + 1) << (format.digits - 1);
}

}  // namespace

double FloatFormat::unit_roundoff() const { return power_of_two(-digits); }

double FloatFormat::smallest_subnormal() const { return power_of_two(min_exponent + 1 - digits); }

double FloatFormat::largest() const {
  return (2 - power_of_two((specials == Specials::nan_only ? 2 : 1) - digits)) * power_of_two(max_exponent);
}

double FloatFormat::ulp(double magnitude) const {
  const int exponent = static_cast<int>(std::bit_cast<uint64_t>(magnitude) >> 52 & 0x7ff) - kDoubleBias;
  return power_of_two(std::clamp(exponent, min_exponent, max_exponent) + 1 - digits);
}

double FloatFormat::round(double value) const {
  if (std::isnan(value)) return value;
  // As in ml_dtypes and PyTorch, all that is between e8m0's two smallest values rounds up.
  if (specials == Specials::exponent_only && value < 2 * smallest_subnormal())
    return value > 0 ? smallest_subnormal() * (value > smallest_subnormal() ? 2 : 1) : NAN;
  const double step = ulp(value);
  const double rounded = std::nearbyint(value / step) * step;
  if (std::abs(rounded) <= largest()) return rounded;
  if (specials == Specials::none) return std::copysign(largest(), value);
  return std::copysign(specials == Specials::ieee ? INFINITY : NAN, value);
}

double FloatFormat::decode(uint32_t code) const {
  if (specials == Specials::exponent_only)
    return static_cast<int>(code) + min_exponent > max_exponent
               ? NAN
               : power_of_two(static_cast<int>(code) + min_exponent);
  const uint32_t sign = sign_bit_of(*this);
  if (specials == Specials::nan_as_minus_zero && code == sign) return NAN;
  const uint32_t one = uint32_t{1} << (digits - 1);
  const uint32_t fraction = code & (one - 1);
  const auto field = static_cast<int>((code & (sign - 1)) >> (digits - 1));
  double magnitude =
      (field == 0 ? fraction : fraction + one) * power_of_two(std::max(field, 1) + min_exponent - digits);
  if (magnitude > largest()) magnitude = specials == Specials::ieee && fraction == 0 ? INFINITY : NAN;
  return (code & sign) != 0 ? -magnitude : magnitude;
}

uint32_t FloatFormat::encode(double value) const {
  if (specials == Specials::exponent_only)
    return static_cast<uint32_t>((std::isnan(round(value)) ? max_exponent + 1 : std::ilogb(round(value))) -
                                 min_exponent);
  const uint32_t sign_bit = sign_bit_of(*this);
  const uint32_t one = uint32_t{1} << (digits - 1);
  const uint32_t sign = std::signbit(value) ? sign_bit : 0;
  const double magnitude = std::abs(round(value));
  if (specials == Specials::nan_as_minus_zero && !(magnitude > 0)) return magnitude == 0 ? 0 : sign_bit;
  if (std::isinf(magnitude)) return sign | (sign_bit - one);
  if (std::isnan(magnitude)) return sign | (sign_bit - (specials == Specials::ieee ? one / 2 : 1));
  const int exponent = std::max(std::ilogb(magnitude), min_exponent);
  // The significand's leading one carries into the exponent field, which subnormals leave at zero.
  return sign | (static_cast<uint32_t>(exponent - min_exponent) * one +
                 static_cast<uint32_t>(magnitude / ulp(magnitude)));
}

std::optional<DType> parse_dtype(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  std::string_view name = lower;
  for (const std::string_view prefix : {"torch.", "np.", "numpy.", "ml_dtypes."}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  if (name.empty()) return std::nullopt;
  for (const DTypeRow& row : kDTypeTable) {
    if (std::ranges::count(row.spellings, name) > 0) return row.dtype;
  }
  return std::nullopt;
}

std::vector<std::string_view> spellings_of(DType dtype) {
  std::vector<std::string_view> spellings;
  for (const std::string_view spelling : row_of(dtype).spellings) {
    if (!spelling.empty() && std::ranges::count(spellings, spelling) == 0) spellings.push_back(spelling);
  }
  return spellings;
}

double lowest_of(DType dtype) { return static_cast<double>(lowest_number(dtype)); }

double highest_of(DType dtype) { return static_cast<double>(highest_number(dtype)); }

double load_scalar(DType dtype, const std::byte* element) {
  if (!is_float(dtype)) return static_cast<double>(load_integer(dtype, element));
  if (dtype == DType::f64) return load_as<double>(element);
  if (dtype == DType::f32) return load_as<float>(element);
  return format_of(dtype).decode(static_cast<uint32_t>(load_bits(dtype, element)));
}

void store_scalar(DType dtype, double value, std::byte* element) {
  if (!is_float(dtype)) {
    store_integer(dtype, value >= 0x1p63 ? INT64_MAX : static_cast<int64_t>(value), element);
  } else if (dtype == DType::f64) {
    store_bits(dtype, std::bit_cast<uint64_t>(value), element);
  } else if (dtype == DType::f32) {
    store_bits(dtype, std::bit_cast<uint32_t>(static_cast<float>(kF32.round(value))), element);
  } else {
    store_bits(dtype, format_of(dtype).encode(value), element);
  }
}

int64_t load_integer(DType dtype, const std::byte* element) {
  const int spare = row_of(dtype).lowest < 0 ? 64 - row_of(dtype).bits : 0;
  return static_cast<int64_t>(load_bits(dtype, element) << spare) >> spare;
}

void store_integer(DType dtype, int64_t value, std::byte* element) {
  store_bits(dtype, dtype == DType::boolean && value != 0 ? 1 : static_cast<uint64_t>(value), element);
}

Number lowest_number(DType dtype) {
  if (!is_float(dtype)) return static_cast<Number>(row_of(dtype).lowest);
  const FloatFormat& format = format_of(dtype);
  return format.specials == Specials::exponent_only ? format.smallest_subnormal() : -format.largest();
}

Number highest_number(DType dtype) {
  return is_float(dtype) ? format_of(dtype).largest() : static_cast<Number>(row_of(dtype).highest);
}

bool can_hold(DType dtype, Number value) {
  if (!is_float(dtype))
    return value == std::trunc(value) && value >= lowest_number(dtype) && value <= highest_number(dtype);
  const FloatFormat& format = format_of(dtype);
  if (format.specials == Specials::none)
    return std::abs(value) < format.largest() + format.ulp(format.largest()) / 2;
  if (std::isinf(value)) return format.specials == Specials::ieee;
  return std::isnan(value) || std::isfinite(format.round(static_cast<double>(value)));
}

Number load_number(DType dtype, const std::byte* element) {
  return is_float(dtype) ? load_scalar(dtype, element) : static_cast<Number>(load_integer(dtype, element));
}

void store_number(DType dtype, Number value, std::byte* element) {
  if (is_float(dtype)) {
    store_scalar(dtype, static_cast<double>(value), element);
  } else {
    store_integer(dtype, static_cast<int64_t>(value), element);
  }
}

std::string to_string(Number value, DType dtype) {
  // Up to 2^53 the two forms agree, but for the sign of zero.
  const bool needs_digits = std::abs(value) > 0x1p53 && !is_float(dtype) && can_hold(dtype, value);
  return needs_digits ? std::to_string(static_cast<int64_t>(value))
                      : fmt::format("{}", static_cast<double>(value));
}

std::string number_text(Number value, DType dtype) {
  if (!is_float(dtype) || size_of(dtype) > 4) return to_string(value, dtype);
  return fmt::format("{:.9g}", static_cast<double>(value));
}

uint64_t load_bits(DType dtype, const std::byte* element) {
  uint64_t bits = 0;
  std::memcpy(&bits, element, static_cast<size_t>(size_of(dtype)));
  return bits;
}

}  // namespace conform
