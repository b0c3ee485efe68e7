// What can differ between two problems of one operator, as its definition tells it.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "references/formula/operator.h"

namespace conform {

struct Variable {
  enum class Kind : uint8_t {
    extent,     // An axis name, or a _.
    extents,    // A *name. All ... and all inputs with no shape share one.
    members,    // The length of a list.
    attribute,  // Operator::attrs[index].
    presence,   // Of the optional Operator::inputs[index].
    dtype,      // Of Operator::inputs[index], which has several. Its name, or None to follow the case.
  };

  std::string name;  // One that the definition does not name has one that no formula could use.
  Kind kind;
  AttrValue plain;  // Its value in the plainest problem, were that valid.
  size_t index = 0;
  bool is_innermost = false;  // It ends some input's shape.
};

struct Variables {
  explicit Variables(const Operator& op);

  const Operator& op;
  std::vector<Variable> all;
  std::set<int64_t> whole_numbers;  // Some of those above 1 that the definition mentions.
};

// The variable behind a shape's word that is a name or _. Empty for a number or arithmetic.
std::string axis_variable(const InputSpec& input, size_t word);
std::string members_variable(const InputSpec& input);
std::string presence_variable(const InputSpec& input);
std::string dtype_variable(const InputSpec& input);

// Its own, or "#..." if it has none.
const std::vector<AxisPattern>& pattern_of(const InputSpec& input);

// The numbers and words that conditions or the formula compare the attribute with.
std::vector<AttrValue> compared_with(const Operator& op, const AttrSpec& attr);

// Values that a user might give the attribute. Some may be invalid.
std::vector<AttrValue> likely_values(const Operator& op, const AttrSpec& attr);

}  // namespace conform
