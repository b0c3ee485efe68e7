// The elements of weight_norm and their bounds, once the norms are known.
#pragma once

#include "references/primitives/streaming.h"

namespace conform {

// The block's first four sources are v, g, 1 / norm and the slice's relative bound.
void scale_elements(const ElementBlock& block, double tau);

}  // namespace conform
