// The ways in which a definition says that a problem can be invalid.
#pragma once

#include <string>
#include <vector>

#include "harness/suite/derive/choice.h"

namespace conform {

struct InvalidVariant {
  std::string change;  // As in an id: "eps=-1", or "weight=41" for a shape.
  Case problem;
};

// Problems one change away from a valid one, which break an entry of `require` or an input's shape, and not
// by an axis that a library might broadcast. Only a stock operator must also reject what its formula does.
std::vector<InvalidVariant> invalid_variants(const Choice& valid);

// As an id spells it: "2x3" for a list.
std::string id_text(const AttrValue& value);

}  // namespace conform
