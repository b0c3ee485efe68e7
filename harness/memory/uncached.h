// Non-temporal stores. For memory that is not in the cache, they spare reading each line first.
#pragma once

#include <cstddef>
#include <cstdint>

namespace conform {

// Precondition for both: `to` and `bytes` are multiples of 64.
void copy_uncached(const std::byte* from, int64_t bytes, std::byte* to);
void fill_uncached(uint32_t word, int64_t bytes, std::byte* to);

}  // namespace conform
