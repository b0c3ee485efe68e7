// The grammar of a formula, once comments and the line breaks inside brackets are blanked out.
// It leaves an expression as a flat run of operands and operators, so only brackets recurse.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace conform::grammar {

enum class Rule : uint8_t {
  assign,  // = or +=
  infix,
  prefix,
  name,
  number,
  string,
  dots,
  round,
  square,
  member,
  primary,  // An atom, and then its calls, subscripts and members.
  run,
  colon,
  comma,
  keyword,  // name=
  item,     // What is between commas in brackets.
  bare,     // A tuple needs no brackets on either side of an assignment.
  result,   // A `return` statement.
  assignment
};

struct Node {
  Rule rule;
  size_t offset;
  std::string_view text;
  std::vector<Node> children;
};

enum class Wanted : uint8_t { value, name, closing_bracket, end };

struct Mismatch {
  size_t offset;
  Wanted wanted;
};

// These throw Mismatch.
std::vector<Node> read_statements(std::string_view text);
Node read_run(std::string_view text);

}  // namespace conform::grammar
