// The ways to make a case simpler. None knows an operator: each proposes, and the search decides.
#pragma once

#include "harness/search/shrink/search.h"
#include "harness/suite/inputs/fill.h"

namespace conform {

// No earlier call.
void shrink_earlier_call(Search& search);
// Fewer nodes, outputs and inputs.
void shrink_nodes(Search& search);
// Smaller axes, by their names in the operator's definition.
void shrink_named_axes(Search& search);
// Smaller extents and whole-number attributes.
void shrink_extents(Search& search);
// Fewer axes, and shorter lists in attributes.
void shrink_axes(Search& search);
// Plainer strides, layouts and offsets, and no shared storage.
void shrink_placements(Search& search);
// Attributes at their defaults, and the commonest dtypes.
void shrink_options(Search& search);
// Plainer fills.
void shrink_fills(Search& search);

// Tries literal values in place of the fills of the tensors that have at most this many elements.
bool pin_values(Search& search, uint64_t seed, int64_t most_elements);
// Ones and round numbers in literal values of at most this many elements.
void shrink_literals(Search& search, int64_t most_elements);

}  // namespace conform
