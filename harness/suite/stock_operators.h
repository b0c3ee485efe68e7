// The operators that every case file may use. Each is defined by a file in references/operators.
#pragma once

#include <span>
#include <string_view>

#include "references/formula/operator.h"

namespace conform {

std::span<const Operator> all_operators();

// Null if there is none of that name.
const Operator* find_operator(std::string_view name);

}  // namespace conform
