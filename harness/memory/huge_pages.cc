#include "harness/memory/huge_pages.h"

#include <algorithm>
#include <cstring>

#include "harness/memory/uncached.h"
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

// Calls write(part, is_whole_page) on parts that cover the range.
template <class Write>
void for_each_page(std::byte* memory, ByteRange range, const Write& write) {
  const auto skew = static_cast<int64_t>(reinterpret_cast<uintptr_t>(memory + range.begin) % kHugePageBytes);
  const int64_t origin = range.begin - (range.end - range.begin < kHugePageBytes ? 0 : skew);
  parallel_chunks(range.end - origin, kHugePageBytes, [&](int64_t first, int64_t count) {
    const ByteRange part{std::max(origin + first, range.begin), origin + first + count};
    const bool is_whole_page = part.end - part.begin == kHugePageBytes;
    if (is_whole_page) back_with_huge_page(memory + part.begin);
    write(part, is_whole_page);
  });
}

}  // namespace

void copy_in_huge_pages(const std::byte* from, std::byte* memory, ByteRange range) {
  for_each_page(memory, range, [=](ByteRange part, bool is_whole_page) {
    if (is_whole_page) return copy_uncached(from + part.begin, kHugePageBytes, memory + part.begin);
    std::memcpy(memory + part.begin, from + part.begin, static_cast<size_t>(part.end - part.begin));
  });
}

void poison_in_huge_pages(std::byte* memory, ByteRange range, uint32_t pattern) {
  for_each_page(memory, range, [=](ByteRange part, bool is_whole_page) {
    if (is_whole_page) return fill_uncached(pattern, kHugePageBytes, memory + part.begin);
    fill_poison(memory, part, pattern);
  });
}

}  // namespace conform
