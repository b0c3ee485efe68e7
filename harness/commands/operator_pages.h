// Operators described from their definitions.
#pragma once

#include <span>
#include <string>

#include "references/formula/operator.h"

namespace conform {

// For a terminal.
std::string operator_text(const Operator& op);

// A Markdown page with a section for each.
std::string operators_page(std::span<const Operator* const> operators);

}  // namespace conform
