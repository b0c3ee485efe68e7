// The elements of an input, from its specification.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "harness/suite/inputs/tensor_spec.h"
#include "references/formula/operator.h"

namespace conform {

// The key of one case's inputs.
uint64_t stream_key(uint64_t seed, std::string_view stream);

// What a fill sees: an axis of stride 0 holds one element, that of its first index.
TensorDesc without_repeats(TensorDesc desc);

// Writes the elements alone, and nothing in any gap. `data` is the first element's address.
void generate_elements(const TensorSpec& spec, uint64_t stream_key, std::byte* data);

// Whether another key gives other elements.
bool depends_on_key(const TensorSpec& spec);

}  // namespace conform
