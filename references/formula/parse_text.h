// What the parser does with text before and beside the grammar.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "references/formula/syntax.h"

namespace conform {

// Throws FormulaError.
[[noreturn]] void fail_at(const SourceText& source, size_t offset, std::string_view message);

// The text with spaces in place of comments and of line breaks that end no statement. Checks its size, its
// quotes and its brackets.
std::string join_lines(const SourceText& source);

// Without runs of spaces, and cut short.
std::string excerpt(std::string_view text);

// Why a formula cannot have this keyword of Python's where a value belongs. Nothing for any other word.
std::optional<std::string> keyword_complaint(std::string_view word);

// A whole number, or a real one if it has a point or an exponent.
std::optional<AttrValue> parse_number(std::string_view text);

}  // namespace conform
