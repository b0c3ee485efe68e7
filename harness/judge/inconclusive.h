// Why a case cannot tell a right kernel from a wrong one.
#pragma once

#include <string>

#include "harness/judge/judge.h"
#include "harness/judge/sharpness.h"

namespace conform {

// Says what is wrong with the output's bound, which step widened it, and how to fix the case.
// Precondition: the output is loose.
std::string describe_loose_output(const Problem& problem, std::span<const TensorView> returned, size_t output,
                                  const Sharpness& sharpness);

}  // namespace conform
