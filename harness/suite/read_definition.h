// One entry of `operators`. docs/formulas.md describes its keys.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "harness/formats/yaml_field.h"
#include "references/formula/operator.h"

namespace conform {

// Gives the operator that a formula calls as ops.NAME, or throws InputError.
using FindCallee = std::function<std::shared_ptr<const Operator>(const std::string& name, const Location&)>;

// Reads and parses it, and leaves its meaning to check_definition. Only a stock operator may say `released:
// true`. `formula` stands in for the key of that name. Throws InputError.
std::shared_ptr<const Operator> read_definition(const Field& entry, bool is_stock,
                                                const FindCallee& find_callee,
                                                const std::optional<SourceText>& formula = std::nullopt);

}  // namespace conform
