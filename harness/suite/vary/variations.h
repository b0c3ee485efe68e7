// The cases that follow from a typical call. docs/variations.md lists the rules.
#pragma once

#include <vector>

#include "harness/suite/selection.h"
#include "harness/suite/vary/typical_call.h"

namespace conform {

// All are valid. Whether they are conclusive is not checked.
std::vector<Case> variations_of(const TypicalCall& call);

// Removes and returns the selected variations that could not test a kernel, under seed 0 and the default
// tolerances. `is_finite` is as for is_conclusive.
std::vector<Case> remove_inconclusive(std::vector<Case>& cases, const Selection& selection, bool is_finite);

// False only if the selection keeps no variation of a call of this name, so that none need be made.
bool may_select_variations(const Selection& selection, const std::string& name);

}  // namespace conform
