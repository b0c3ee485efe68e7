#include "harness/formats/yaml_scalars.h"

#include <cctype>
#include <charconv>
#include <cmath>
#include <string>

namespace conform {
namespace {

// Lower case, without outer spaces, digit separators or a plus sign.
std::string normalized(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string result;
  for (const char c : text) {
    const bool follows_digit =
        !result.empty() && std::isxdigit(static_cast<unsigned char>(result.back())) != 0;
    if (c != '_' || !follows_digit) result += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return result;
}

template <class T, class... Format>
std::optional<T> parse_whole_text(std::string_view text, Format... format) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, format...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::optional<int64_t> parse_digits(std::string digits) {
  const size_t start = digits.starts_with('-') ? 1 : 0;
  if (digits.compare(start, 2, "0x") != 0) return parse_whole_text<int64_t>(digits);
  if (digits.compare(start, 3, "0x-") == 0) return std::nullopt;
  return parse_whole_text<int64_t>(digits.erase(start, 2), 16);
}

}  // namespace

std::optional<int64_t> parse_integer(std::string_view text) {
  if (const std::optional<int64_t> value = parse_digits(normalized(text))) return value;
  const std::optional<double> real = parse_real(text);
  if (real && std::abs(*real) < 0x1p53 && *real == std::trunc(*real)) return static_cast<int64_t>(*real);
  return std::nullopt;
}

std::optional<double> parse_real(std::string_view text) {
  std::string number = normalized(text);
  if (number == ".inf" || number == "-.inf" || number == ".nan") number.erase(number.find('.'), 1);
  if (const std::optional<double> value = parse_whole_text<double>(number)) return value;
  if (const std::optional<int64_t> value = parse_digits(number)) return static_cast<double>(*value);
  return std::nullopt;
}

std::optional<bool> parse_boolean(std::string_view text) {
  const std::string word = normalized(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

}  // namespace conform
