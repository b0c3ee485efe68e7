// The ways in which a call's inputs can lie in one buffer.
#pragma once

#include <vector>

#include "harness/suite/vary/typical_call.h"

namespace conform {

// Some apply only at other sizes, as when two inputs must have one shape.
void add_sharing(const std::vector<TensorSpec>& inputs, std::vector<Oddity>& oddities);

}  // namespace conform
