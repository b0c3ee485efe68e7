// The operators that every case file may use. Each is defined by a file in references/operators, and is read
// when it is first asked for.
#pragma once

#include <string_view>
#include <vector>

#include "references/formula/operator.h"

namespace conform {

// In alphabetical order, like the next two.
std::vector<std::string_view> stock_operator_names();
std::vector<std::string_view> first_release_operator_names();
std::vector<const Operator*> all_operators();

// Null if there is none of that name.
const Operator* find_operator(std::string_view name);

}  // namespace conform
