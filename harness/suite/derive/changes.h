// The changes of one variable that could make a problem valid, or invalid.
#pragma once

#include <string>
#include <vector>

#include "harness/suite/derive/choice.h"

namespace conform {

struct ChoiceChange {
  const Variable* variable;
  AttrValue value;
  double distance;  // About the logarithm of the ratio.
};

// The nearest first. They know no condition: a number moves a little, to a multiple, to a divisor, or to what
// the other numbers make. Only with `any_value` does an extent become the first 0, or an attribute unlikely.
std::vector<ChoiceChange> changes_from(const Choice& choice, bool any_value);

}  // namespace conform
