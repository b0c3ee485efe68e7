// The typical call that follows from an operator's definition alone.
#pragma once

#include <optional>
#include <vector>

#include "harness/suite/derive/choice.h"
#include "harness/suite/vary/typical_call.h"

namespace conform {

// Named "OP/derived/typical". Nothing if no aligned sizes are valid. `plain` is from plain_choices.
std::optional<TypicalCall> typical_call_of(const std::vector<Choice>& plain);

}  // namespace conform
