// Cache lines, and huge pages for private memory. For a large tensor, faulting small pages in costs more than
// filling them.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <memory>

namespace conform {

inline constexpr int64_t kCacheLine = 64;
// From this size a buffer starts on a cache line, since a vector that straddles two costs twice as much.
inline constexpr size_t kLeastAlignedBytes = 4096;
inline constexpr int64_t kHugePageBytes = int64_t{2} << 20;

inline void prefer_huge_pages(void* memory, int64_t bytes) {
  auto length = static_cast<size_t>(bytes);
  if (std::align(kHugePageBytes, kHugePageBytes, memory, length) != nullptr)
    madvise(memory, length, MADV_HUGEPAGE);
}

}  // namespace conform
