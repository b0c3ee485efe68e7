// A formula as it was written. docs/formulas.md describes the language.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "references/formula/attributes.h"
#include "references/tensor/errors.h"

namespace conform {

// In the user's file. Both count from 1.
struct Place {
  int line = 0;
  int column = 0;
};

// A mistake in an operator's definition, and not in a problem. The text starts with "file:line:column: ".
struct FormulaError : OutsideContract {
  FormulaError(std::string_view file, Place place, std::string_view message)
      : OutsideContract(fmt::format("{}:{}:{}: {}", file, place.line, place.column, message)) {}
};

struct Expression {
  enum class Kind : uint8_t {
    constant,     // `value`, which is monostate for None.
    ellipsis,     // ...
    name,         // `text`
    member,       // parts[0].text
    call,         // parts[0](parts[1], ...). The last of them are named by `keywords`.
    tuple,        // (parts...) or [parts...]
    starred,      // *parts[0], in a tuple.
    subscript,    // parts[0][parts[1], ...]
    slice,        // parts[0]:parts[1]:parts[2], in a subscript. One that is left out is None.
    unary,        // `text` is one of - + ~ not
    binary,       // `text` is one of + - * / // % ** @ & | ^ << >> < <= > >= == != and or in is
    conditional,  // parts[0] if parts[1] else parts[2]
  };

  // The parser writes `a is not b` and `a not in b` with `not`, and `a < b < c` with `and`.
  Kind kind = Kind::constant;
  std::string text;
  AttrValue value;
  std::vector<Expression> parts;
  std::vector<std::string> keywords;
  Place place;         // Of a binary operator or a member's name, else of the first character.
  std::string source;  // Its own text on one line, cut to about 120 characters, for messages.
};

struct Statement {
  // A name, a tuple of names, or a subscript of a name. Nothing for `return`, which is the last statement.
  // The parser writes `a += b` as `a = a + b`.
  std::optional<Expression> target;
  Expression value;
  Place place;
  std::string source;  // As in Expression.
};

// One word of a shape such as "*rows #n 2*d".
struct AxisPattern {
  enum class Kind : uint8_t {
    one,   // `extent` is a name, a number or arithmetic on them. The name _ matches anything.
    many,  // *name, where `extent` is the name. It is _ for `...`. A shape has at most one.
  };

  Kind kind = Kind::one;
  bool broadcasts = false;  // #
  Expression extent;
};

// Text to parse, and where each of its bytes is in the user's file.
struct SourceText {
  std::string text;
  std::string file;
  std::function<Place(size_t offset)> place_of;

  [[nodiscard]] SourceText part(size_t begin, size_t end) const;
};

inline constexpr size_t kMostFormulaBytes = 256 << 10;

// Whether a formula can use it as a name: an identifier, and no keyword of Python's.
bool is_name(std::string_view text);

// These throw FormulaError.
std::vector<Statement> parse_formula(const SourceText& source);
Expression parse_expression(const SourceText& source);
std::vector<AxisPattern> parse_shape(const SourceText& source);

}  // namespace conform
