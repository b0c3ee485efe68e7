// Holds a case's `expect.outputs` to the reference, as a backend's outputs would be.
#pragma once

#include <cstdint>
#include <string>

#include "harness/suite/case.h"
#include "reports/results.h"

namespace conform {

// A pass if the case gives none.
Judgement judge_known_answers(const Case& problem, uint64_t seed);

// The place, the case, and the worst elements.
std::string describe_disagreement(const Case& problem, const Judgement& judgement);

}  // namespace conform
