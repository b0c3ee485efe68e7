// The elements of the fills for index tensors. Each is found on its own, so any range of a tensor can be.
#pragma once

#include <cstdint>

namespace conform {

// floor(bits * range / 2^64), where a range of 0 stands for 2^64.
uint64_t scale_bits(uint64_t bits, uint64_t range);

// Where a random permutation of [0, size) sends `position`. Precondition: position < size.
uint64_t permute_position(uint64_t key, uint64_t size, uint64_t position);

// Where the first `segment` of `segments` pieces end, if they cut [0, length] at random. About a quarter are
// empty, and of three or more at least one is. Precondition: segment <= segments.
uint64_t segment_offset(uint64_t key, uint64_t length, uint64_t segments, uint64_t segment);

}  // namespace conform
