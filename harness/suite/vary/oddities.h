// What can be odd about a call's tensors: where they lie, what they hold and what they share.
#pragma once

#include <vector>

#include "harness/suite/vary/typical_call.h"

namespace conform {

// Each input that can be, whatever inputs there are.
Oddity all_strided();

// Each input's axes of size 1 get a stride of their own.
Oddity odd_unit_strides();

// What is worth trying with every option: the first input with another axis innermost, or with large values.
std::vector<Oddity> oddities_of_first(const Case& problem);

// From f32 to f64.
Oddity widening();

// Those that may apply to this call, or to one like it of other sizes. Precondition: it is valid.
std::vector<Oddity> oddities_of(const TypicalCall& call, const Case& problem);

}  // namespace conform
