// The C++ that some stock operators have besides their definitions.
#pragma once

#include <span>

#include "references/formula/operator.h"
#include "references/operators/random_problem.h"

namespace conform {

// Sets `native` and `diagnostics`, for a stock operator that has them.
void attach_code(Operator& op);

// The generators of random problems that were written by hand.
std::span<const ProblemSource> all_problem_sources();

}  // namespace conform
