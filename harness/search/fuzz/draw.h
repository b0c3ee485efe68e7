// One random case, with random strides and offsets. About one in ten is an invalid call.
#pragma once

#include <vector>

#include "harness/suite/derive/choice.h"
#include "references/operators/random_problem.h"

namespace conform {

inline constexpr int kMostDraws = 20;

// From a generator that was written by hand.
Case draw_written(const ProblemSource& source, Sampler& rng);
// From the definition alone. `plain` are its plain_choices, and the first is what is left if all draws fail.
Case draw_derived(const std::vector<Choice>& plain, Sampler& rng);

}  // namespace conform
