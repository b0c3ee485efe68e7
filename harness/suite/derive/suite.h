// The cases that follow from an operator's definition. docs/own-operators.md lists them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/suite/selection.h"

namespace conform {

// Named "OP/derived/TOPIC", with no location. Each that the selection keeps is conclusive under seed 0, but
// for a dtype's plainest problem, which stays if nothing makes it so: the run must then say that it tested
// nothing. `warnings` gains a line for each way in which the suite is narrower than the definition. Throws
// InputError.
std::vector<Case> derive_suite(const Operator& op, const Selection& selection,
                               std::vector<std::string>& warnings);

// Gives other values to the derived cases that chance makes inconclusive under this seed. Variations are too
// many to try in advance, so run_case sees to those.
void redraw_inconclusive(std::vector<Case>& cases, uint64_t seed);

// Removes and returns the derived cases that these tolerances make inconclusive. The plainest stay,
// and so do all if none would be left.
std::vector<Case> drop_inconclusive(std::vector<Case>& cases, uint64_t seed,
                                    const ToleranceTable& tolerances);

}  // namespace conform
