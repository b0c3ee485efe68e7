// The Pattern of each line of a tensor, along its last axis.
#pragma once

#include <vector>

#include "references/primitives/pattern.h"
#include "references/tensor/tensor.h"

namespace conform {

// `u` is the accumulator's unit roundoff.
std::vector<Pattern> patterns_of_lines(const TensorView& lines, double u);

// Whether the lines look like zero-mean random draws, and differ from each other. `patterns` are theirs.
bool has_random_lines(const TensorView& lines, std::span<const Pattern> patterns);

TensorView with_last_axes_swapped(const TensorView& view);

}  // namespace conform
