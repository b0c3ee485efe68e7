// Huge pages for private memory. For a large tensor, faulting small pages in costs more than filling them.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <memory>

namespace conform {

inline constexpr int64_t kHugePageBytes = int64_t{2} << 20;

inline void prefer_huge_pages(void* memory, int64_t bytes) {
  auto length = static_cast<size_t>(bytes);
  if (std::align(kHugePageBytes, kHugePageBytes, memory, length) != nullptr)
    madvise(memory, length, MADV_HUGEPAGE);
}

}  // namespace conform
