#include "reports/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace conform {

std::string with_commas(int64_t count) {
  std::string digits = std::to_string(count);
  const size_t sign = count < 0 ? 1 : 0;
  for (size_t end = digits.size(); end > 3 + sign; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string counted(int64_t count, std::string_view noun, std::string_view plural) {
  if (count != 1 && !plural.empty()) return fmt::format("{} {}", with_commas(count), plural);
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string ratio_text(double ratio) {
  if (!std::isfinite(ratio)) return "inf";
  if (ratio >= 10) return fmt::format("{:.3g}", ratio);
  if (ratio > 0 && ratio < 0.01) return "<0.01";
  // In binary, 0.07 * 100 is a little over 7.
  const double rounded = std::round(ratio * 100) / 100;
  return fmt::format("{:.2f}", rounded < ratio ? rounded + 0.01 : rounded);
}

std::string sharpness_text(double share) {
  if (share <= 0) return "would fail if all outputs were off in the last bit";
  const double percent = std::max(share * 100, 1e-30);
  if (!(percent < 1e30)) return "could miss an error of any size";
  const int exponent = static_cast<int>(std::floor(std::log10(percent))) - 1;
  const double step = std::pow(10.0, exponent);
  // In binary, 0.07 * 100 is a little over 7.
  const double rounded = std::ceil(percent / step - 1e-9) * step;
  std::string number = fmt::format("{:g}", rounded);
  if (rounded < 1 && exponent > -8) {
    number = fmt::format("{:.8f}", rounded);
    number.resize(number.find_last_not_of("0.") + 1);
  }
  return fmt::format("would fail if all outputs were off by {}% or more", number);
}

std::string duration_text(double seconds) {
  if (seconds < 60) return fmt::format("{:.1f} s", seconds);
  const double whole = std::round(seconds);
  return fmt::format("{:.0f} min {:02.0f} s", std::floor(whole / 60), std::fmod(whole, 60));
}

}  // namespace conform
