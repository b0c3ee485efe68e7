// Huge pages for shared memory. For a large tensor, faulting small pages in and freeing them costs several
// times as much as filling them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "harness/memory/allocation.h"

namespace conform {

// Both write from several threads. Each whole huge page is backed just before, where the system allows.
// Positions count from `memory`, in `from` too.
void copy_in_huge_pages(const std::byte* from, std::byte* memory, ByteRange range);
// As fill_poison. Precondition: `memory` is a multiple of 4.
void poison_in_huge_pages(std::byte* memory, ByteRange range, uint32_t pattern);

}  // namespace conform
