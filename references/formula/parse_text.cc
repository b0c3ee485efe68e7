#include "references/formula/parse_text.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>
#include <vector>

#include <fmt/format.h>

namespace conform {
namespace {

constexpr size_t kMostOpenBrackets = 50;

bool is_listed(std::string_view word, std::string_view list) {
  return list.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

template <class T, class... Base>
std::optional<AttrValue> whole_text_as(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

void track_bracket(const SourceText& source, size_t at, std::vector<size_t>& open) {
  const char c = source.text[at];
  if (c == '(' || c == '[') open.push_back(at);
  if (open.size() > kMostOpenBrackets)
    fail_at(source, at, fmt::format("brackets are nested past the limit of {} levels", kMostOpenBrackets));
  if (c != ')' && c != ']') return;
  if (open.empty()) fail_at(source, at, fmt::format("this '{}' closes nothing", c));
  if (const char opener = source.text[open.back()]; (opener == '(') != (c == ')')) {
    fail_at(source, at,
            fmt::format("this '{}' does not match the '{}' on line {}", c, opener,
                        source.place_of(open.back()).line));
  }
  open.pop_back();
}

}  // namespace

void fail_at(const SourceText& source, size_t offset, std::string_view message) {
  throw FormulaError(source.file, source.place_of(offset), message);
}

std::string join_lines(const SourceText& source) {
  if (source.text.size() > kMostFormulaBytes)
    fail_at(source, 0, fmt::format("this is past the limit of {} bytes", kMostFormulaBytes));
  std::string text = source.text;
  std::vector<size_t> open;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '#') {
      for (; i + 1 < text.size() && text[i + 1] != '\n'; ++i) text[i] = ' ';
      text[i] = ' ';
    } else if (c == '"' || c == '\'') {
      const size_t end = text.find_first_of(std::string{c, '\n'}, i + 1);
      if (end == std::string::npos || text[end] != c) fail_at(source, i, "this quote is never closed");
      i = end;
    } else if (text.compare(i, 2, "\\\n") == 0) {
      text.replace(i, 2, "  ");
    } else if (c == '\r' || (c == '\n' && !open.empty())) {
      text[i] = ' ';
    } else {
      track_bracket(source, i, open);
    }
  }
  if (!open.empty())
    fail_at(source, open.back(), fmt::format("this '{}' is never closed", text[open.back()]));
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr size_t kLongest = 120;
  std::string result;
  for (const char c : text) {
    const bool continues_character = (static_cast<unsigned char>(c) & 0xC0) == 0x80;
    if (std::isspace(static_cast<unsigned char>(c)) == 0) {
      if (result.size() >= kLongest && !continues_character) return result + "...";
      result += c;
    } else if (!result.empty() && result.back() != ' ') {
      result += ' ';
    }
  }
  if (result.ends_with(' ')) result.pop_back();
  return result;
}

std::optional<std::string> keyword_complaint(std::string_view word) {
  if (is_listed(word, " for while break continue "))
    return "a formula has no loops; work on whole tensors, with slices, sum, cumsum or arange";
  if (is_listed(word, " if elif else "))
    return "a formula has no `if` statement; write `a if condition else b`, or where(condition, a, b) for "
           "tensors";
  if (is_listed(word, " def lambda class "))
    return "a formula defines no functions; define another operator, and call it as ops.NAME(...)";
  if (is_listed(word, " import from "))
    return "a formula imports nothing; call its functions by their bare names, as in exp(x)";
  if (is_listed(word, " assert raise "))
    return "a formula raises no errors; list the condition under `require`";
  if (word == "return")
    return "`return` must start a line; write `formula: |` to keep a formula's lines apart";
  if (is_listed(word, " and or not in is ")) return fmt::format("expected a value, but found '{}'", word);
  if (is_listed(word, " as async await del except finally global nonlocal pass try with yield "))
    return fmt::format("a formula has no `{}`; it is assignments and one `return`", word);
  return std::nullopt;
}

bool is_name(std::string_view text) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         std::ranges::all_of(text, fits) && !keyword_complaint(text) && !is_listed(text, " True False None ");
}

std::optional<AttrValue> parse_number(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  for (const auto& [prefix, base] : {std::pair{"0x", 16}, {"0X", 16}, {"0b", 2}, {"0o", 8}}) {
    if (digits.starts_with(prefix)) return whole_text_as<int64_t>(digits.substr(2), base);
  }
  if (digits.find_first_of(".eE") == std::string::npos) return whole_text_as<int64_t>(digits);
  return whole_text_as<double>(digits);
}

}  // namespace conform
