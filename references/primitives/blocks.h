// Evaluates steps a block at a time, so that no intermediate is held whole unless many blocks need it.
#pragma once

#include <span>

#include "references/primitives/step.h"

namespace conform::primitive {

// Sends each as the output of its number, in the dtype of its step.
void stream_outputs(std::span<const Tensor> outputs, OutputSink& sink);

// Throws TooLarge if that would take far more memory or time than tensors of `elements` elements suggest.
void check_cost(std::span<const Tensor> outputs, double elements);

}  // namespace conform::primitive
