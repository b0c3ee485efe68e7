// The parts of an operator call: its name, its inputs and its attributes.
#pragma once

#include <optional>
#include <vector>

#include "harness/formats/yaml_field.h"
#include "harness/suite/case.h"
#include "references/formula/operator.h"

namespace conform {

template <class Specs>
std::vector<std::string_view> names_of(const Specs& specs) {
  std::vector<std::string_view> names;
  names.reserve(specs.size());
  for (const auto& spec : specs) names.push_back(spec.name);
  return names;
}

// `own` shadow the stock operators, and may be null.
std::vector<std::string_view> operator_names(const OwnOperators* own);
const Operator& read_operator(const Field& name, const OwnOperators* own);

// As a definition writes them, by AttrType.
inline std::vector<std::string_view> attr_type_names() {
  return {"int", "float", "bool", "string", "ints", "dtype"};
}

AttrValue read_attribute(const Field& field, const AttrSpec& spec);

// Reads `attrs` of the map `owner`, and fills in the defaults.
Attributes read_attributes(const Field& owner, const Operator& op);

// Puts a list in signature order, or a map by input name, into one entry per input of the signature.
// For an operator that takes a list, a map's values count in file order.
std::vector<std::optional<Field>> match_inputs(const Field& inputs, const Operator& op);

}  // namespace conform
