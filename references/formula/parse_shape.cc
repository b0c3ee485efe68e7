// Shapes, as jaxtyping writes them.
#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "references/formula/parse_text.h"
#include "references/formula/syntax.h"

namespace conform {
namespace {

constexpr size_t kMostAxisPatterns = 64;

// Spaces inside brackets end no word.
size_t end_of_word(const std::string& text, size_t at) {
  for (int open = 0; at < text.size(); ++at) {
    if (open <= 0 && std::isspace(static_cast<unsigned char>(text[at])) != 0) break;
    if (text[at] == '(' || text[at] == '[') ++open;
    if (text[at] == ')' || text[at] == ']') --open;
  }
  return at;
}

AxisPattern parse_axis(const SourceText& source, size_t begin, size_t end) {
  const std::string& text = source.text;
  AxisPattern axis;
  size_t at = begin;
  for (; at < end && (text[at] == '#' || text[at] == '*'); ++at) {
    if (text[at] == '#') axis.broadcasts = true;
    if (text[at] == '*') axis.kind = AxisPattern::Kind::many;
  }
  SourceText word = source.part(at, end);
  if (word.text.find_first_not_of("+-/%") == std::string::npos)
    fail_at(source, begin, "spaces separate the axes of a shape, so write each size without them, as in 2*n");
  if (word.text.ends_with(',')) fail_at(source, end - 1, "spaces separate the axes of a shape, not commas");
  if (const size_t hash = word.text.find('#'); hash != std::string::npos)
    fail_at(word, hash, "a # goes in front of the axis that broadcasts");
  if (word.text == "...") {
    axis.kind = AxisPattern::Kind::many;
    word.text = "_";
  }
  axis.extent = parse_expression(word);
  if (axis.kind == AxisPattern::Kind::many && axis.extent.kind != Expression::Kind::name)
    fail_at(source, begin, "a * goes in front of one name, as in *rows");
  if (axis.extent.kind == Expression::Kind::constant && !std::holds_alternative<int64_t>(axis.extent.value))
    fail_at(source, begin, fmt::format("'{}' is not a whole number", axis.extent.source));
  return axis;
}

}  // namespace

SourceText SourceText::part(size_t begin, size_t end) const {
  return {text.substr(begin, end - begin), file,
          [begin, whole = place_of](size_t offset) { return whole(begin + offset); }};
}

std::vector<AxisPattern> parse_shape(const SourceText& source) {
  constexpr std::string_view kSpaces = " \t\n\r\f\v";
  std::vector<AxisPattern> axes;
  size_t end = 0;
  for (size_t at; (at = source.text.find_first_not_of(kSpaces, end)) != std::string::npos;) {
    if (axes.size() == kMostAxisPatterns)
      fail_at(source, at, fmt::format("this shape is past the limit of {} axes", kMostAxisPatterns));
    end = end_of_word(source.text, at);
    axes.push_back(parse_axis(source, at, end));
    if (std::ranges::count(axes, AxisPattern::Kind::many, &AxisPattern::kind) > 1)
      fail_at(source, at, "a shape may have only one *name or ...");
  }
  return axes;
}

}  // namespace conform
