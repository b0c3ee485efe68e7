#include "harness/memory/huge_pages.h"

#include <algorithm>

#include "references/tensor/pages.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

void back_with_huge_page(std::byte* page) {
  // MADV_COLLAPSE, from Linux 6.1. It works even where shared memory gets no huge pages by default.
  constexpr int kCollapse = 25;
  // Only a range that has a page already can be collapsed.
  [[maybe_unused]] const std::byte touched = *static_cast<volatile std::byte*>(page);
  madvise(page, kHugePageBytes, kCollapse);
}

}  // namespace

void fill_in_huge_pages(std::byte* memory, ByteRange range, const std::function<void(ByteRange)>& fill) {
  const auto skew = static_cast<int64_t>(reinterpret_cast<uintptr_t>(memory + range.begin) % kHugePageBytes);
  const int64_t origin = range.begin - (range.end - range.begin < kHugePageBytes ? 0 : skew);
  parallel_chunks(range.end - origin, kHugePageBytes, [&](int64_t first, int64_t count) {
    const ByteRange part{std::max(origin + first, range.begin), origin + first + count};
    if (part.end - part.begin == kHugePageBytes) back_with_huge_page(memory + part.begin);
    fill(part);
  });
}

}  // namespace conform
