// A fingerprint of outputs, by which results can be shown to be bit-identical.
#pragma once

#include <span>
#include <string>

#include "references/tensor/tensor.h"

namespace conform {

// 16 hex digits. They depend on the elements' bits in logical order, and not on any layout.
std::string digest_of(std::span<const TensorView> tensors);

}  // namespace conform
