// Huge pages for shared memory. For a large tensor, faulting small pages in and freeing them costs several
// times as much as filling them.
#pragma once

#include <cstddef>
#include <functional>

#include "harness/memory/allocation.h"

namespace conform {

// Calls `fill` from several threads, on parts that cover the range. Each whole huge page is one part, and is
// backed just before, where the system allows. It is then still in the cache from being cleared.
void fill_in_huge_pages(std::byte* memory, ByteRange range, const std::function<void(ByteRange)>& fill);

}  // namespace conform
