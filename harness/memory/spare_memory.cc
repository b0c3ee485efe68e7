#include "harness/memory/spare_memory.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "harness/memory/mapping.h"
#include "harness/system/memory_limit.h"
#include "references/tensor/shape.h"

namespace conform {
namespace {

// By size.
using Blocks = std::multimap<int64_t, std::shared_ptr<std::byte>>;

class SpareBlocks {
 public:
  // The smallest that is large enough. One that is too large to keep makes all the others go.
  Blocks::value_type take(int64_t bytes) {
    const std::lock_guard lock(mutex_);
    if (const auto found = blocks_.lower_bound(bytes); found != blocks_.end()) {
      bytes_ -= found->first;
      const Blocks::node_type block = blocks_.extract(found);
      return {block.key(), block.mapped()};
    }
    if (bytes > most_bytes_) keep_at_most(0);
    const std::shared_ptr<std::byte> memory = map_memory(round_up(bytes, kHugePageBytes), -1);
    // The guard bytes after a tensor would take a huge page of their own.
    prefer_huge_pages(memory.get(), bytes / kHugePageBytes * kHugePageBytes);
    return {round_up(bytes, kHugePageBytes), memory};
  }

  void give(const Blocks::value_type& block) {
    if (block.first > most_bytes_) return;
    const std::lock_guard lock(mutex_);
    blocks_.insert(block);
    bytes_ += block.first;
    keep_at_most(most_bytes_);
  }

 private:
  void keep_at_most(int64_t bytes) {
    while (bytes_ > bytes) bytes_ -= blocks_.extract(blocks_.begin()).key();
  }

  const int64_t most_bytes_ = std::min(int64_t{160} << 20, memory_limit() / 64);
  std::mutex mutex_;
  Blocks blocks_;
  int64_t bytes_ = 0;
};

}  // namespace

std::shared_ptr<std::byte> reusable_memory(int64_t bytes) {
  static const auto kSpare = std::make_shared<SpareBlocks>();
  const Blocks::value_type block = kSpare->take(bytes);
  return {block.second.get(), [spare = kSpare, block](std::byte* /*memory*/) { spare->give(block); }};
}

}  // namespace conform
