#include "reports/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>

namespace conform {
namespace {

// A well-formed UTF-8 sequence, or else a single byte with no code point.
struct Character {
  std::string_view bytes;
  std::optional<char32_t> code_point;
};

template <typename Visitor>
void for_each_character(std::string_view text, const Visitor& visit) {
  namespace utf = boost::locale::utf;
  while (!text.empty()) {
    const auto* end = text.begin();
    const utf::code_point decoded = utf::utf_traits<char>::decode(end, text.end());
    const Character character = utf::is_valid_codepoint(decoded) ? Character{{text.begin(), end}, decoded}
                                                                 : Character{.bytes = text.substr(0, 1)};
    visit(character);
    text.remove_prefix(character.bytes.size());
  }
}

bool is_printable(const Character& character) {
  if (!character.code_point) return false;
  const auto within = [code_point = *character.code_point](char32_t first, char32_t last) {
    return code_point >= first && code_point <= last;
  };
  const bool control = within(0, 0x1F) || within(0x7F, 0x9F);
  const bool invisible_or_bidi = within(0x061C, 0x061C) || within(0x200B, 0x200F) || within(0x2028, 0x202E) ||
                                 within(0x2060, 0x2069) || within(0xFEFF, 0xFEFF);
  const bool not_in_xml = within(0xFFFE, 0xFFFF);
  return !control && !invisible_or_bidi && !not_in_xml;
}

// The second # of ##[error], ##vso[...] or ##teamcity[...], which CI systems obey anywhere in a line.
bool is_log_marker(std::string_view text, size_t at) {
  if (at == 0 || text[at] != '#' || text[at - 1] != '#') return false;
  const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", at + 1);
  return end != std::string_view::npos && text[end] == '[';
}

bool is_plain_in_a_shell(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') ||
         std::string_view("_-+=@%:,./").find(letter) != std::string_view::npos;
}

// Octal escapes have a fixed length, so a digit that follows cannot join them.
std::string dollar_quote(std::string_view text) {
  std::string word = "$'";
  for_each_character(text, [&](const Character& character) {
    if (character.bytes == "'" || character.bytes == "\\") word += '\\';
    if (is_printable(character) && character.bytes != "#") {
      word += character.bytes;
      return;
    }
    for (const char byte : character.bytes) word += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
  });
  return word + "'";
}

}  // namespace

std::string terminal_safe(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  // GitHub obeys a line that starts with :: after any blanks, and Unicode has many.
  bool may_start_line = true;
  for_each_character(text, [&](const Character& character) {
    const auto at = static_cast<size_t>(character.bytes.data() - text.data());
    const bool is_command = (may_start_line && text.substr(at).starts_with("::")) || is_log_marker(text, at);
    const bool may_be_blank = character.bytes == " " || character.bytes.size() > 1;
    may_start_line = character.bytes == "\n" || (may_start_line && may_be_blank);
    if ((is_printable(character) && !is_command) || character.bytes == "\n") {
      safe += character.bytes;
    } else if (character.bytes == "\t") {
      safe += "\\t";
    } else if (character.code_point && character.bytes.size() > 1) {
      safe += fmt::format("\\u{:04x}", static_cast<unsigned>(*character.code_point));
    } else {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(character.bytes.front()));
    }
  });
  return safe;
}

std::string clipped(std::string_view text, size_t most_bytes) {
  if (text.size() <= most_bytes) return std::string(text);
  const auto character_at = [text](size_t place) {
    while (place < text.size() && (static_cast<unsigned char>(text[place]) & 0xC0U) == 0x80) ++place;
    return place;
  };
  const size_t head = character_at(most_bytes / 2);
  const size_t tail = character_at(text.size() - most_bytes / 2);
  return fmt::format("{}\n[{} bytes omitted]\n{}", text.substr(0, head), tail - head, text.substr(tail));
}

std::string element_text(double value, std::string_view bits, std::string_view dtype) {
  // A double rounds an s64, and its bits do not.
  if (uint64_t whole = 0;
      dtype == "s64" && bits.starts_with("0x") &&
      std::from_chars(bits.data() + 2, bits.data() + bits.size(), whole, 16).ec == std::errc())
    return std::to_string(static_cast<int64_t>(whole));
  if (dtype == "f64" || dtype == "s64") return fmt::format("{}", value);
  // Nine digits tell any two f32 values apart, and an s32 has up to ten.
  const bool is_whole = std::abs(value) < 1e10 && value == std::trunc(value);
  return is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.9g}", value);
}

std::string shell_quote(std::string_view text) {
  if (text.find('\n') != std::string_view::npos || terminal_safe(text) != text) return dollar_quote(text);
  // zsh expands a leading equals sign.
  if (!text.empty() && text.front() != '=' && std::ranges::all_of(text, is_plain_in_a_shell)) {
    return std::string(text);
  }
  return "'" + boost::replace_all_copy(std::string(text), "'", R"('\'')") + "'";
}

}  // namespace conform
