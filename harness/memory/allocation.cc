#include "harness/memory/allocation.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "harness/formats/packing.h"
#include "references/tensor/errors.h"

namespace conform {
namespace {

constexpr int64_t kLargestLiveGap = int64_t{1} << 20;
constexpr int64_t kLargestLiveScratch = int64_t{64} << 20;
constexpr int64_t kMostIslands = int64_t{1} << 20;

// The parts of a strided tensor that large gaps keep apart, in bytes from its first element.
std::vector<ByteRange> islands_of(const TensorDesc& desc) {
  if (desc.count() == 0) return {};
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (size_t axis = 0; axis < desc.rank(); ++axis) {
    if (desc.shape[axis] > 1) axes.emplace_back(desc.strides[axis] * size_of(desc.dtype), desc.shape[axis]);
  }
  std::ranges::sort(axes);
  std::vector<ByteRange> islands = {{0, size_of(desc.dtype)}};
  for (const auto& [stride, extent] : axes) {
    if (islands.size() == 1 && stride - islands[0].end <= kLargestLiveGap) {
      islands[0].end += stride * (extent - 1);
      continue;
    }
    require<TooLarge>(checked_multiply(std::ssize(islands), extent) <= kMostIslands,
                      "the strides scatter a tensor into more than {} parts", kMostIslands);
    const size_t inner = islands.size();
    for (int64_t step = stride; step < stride * extent; step += stride) {
      for (size_t i = 0; i < inner; ++i) islands.push_back({islands[i].begin + step, islands[i].end + step});
    }
  }
  std::ranges::sort(islands, {}, &ByteRange::begin);
  return islands;
}

// A run of the pattern, long enough to compare or copy in bulk from any phase.
class PatternBlock {
 public:
  static constexpr int64_t kBytes = 1024;

  explicit PatternBlock(uint32_t pattern) { words_.fill(pattern); }
  [[nodiscard]] const std::byte* at(int64_t position) const {
    return reinterpret_cast<const std::byte*>(words_.data()) + position % 4;
  }

 private:
  std::array<uint32_t, kBytes / 4 + 4> words_;
};

// The first byte in the range that is not the pattern's.
std::optional<int64_t> find_damage(const std::byte* memory, ByteRange range, uint32_t pattern) {
  const PatternBlock block(pattern);
  for (int64_t at = range.begin; at < range.end; at += PatternBlock::kBytes) {
    const int64_t length = std::min(PatternBlock::kBytes, range.end - at);
    if (std::memcmp(memory + at, block.at(at), static_cast<size_t>(length)) != 0) {
      return std::mismatch(memory + at, memory + at + length, block.at(at)).first - memory;
    }
  }
  return std::nullopt;
}

// Equally spaced runs of bytes.
struct Runs {
  int64_t count;
  int64_t length;
  int64_t pitch;
};

Runs owned_runs(const TensorDesc& desc) {
  const TensorDesc owned = footprint_of(desc);
  const int64_t size = size_of(desc.dtype);
  const int64_t count = owned.count();
  if (storage_count(owned) == count) return {1, count * size, std::max<int64_t>(count * size, 1)};
  const int64_t length = owned.layout == Layout::col ? owned.shape.front() : owned.shape.back();
  return {count / length, length * size, owned.ld * size};
}

}  // namespace

Allocation plan_allocation(const TensorDesc& desc, int64_t offset, int64_t guard_bytes) {
  if (is_packed(desc.dtype))
    return plan_allocation(stored_desc(desc), stored_offset(desc.dtype, offset) / 2, guard_bytes);
  const int64_t size = size_of(desc.dtype);
  Allocation allocation;
  allocation.base = round_up(guard_bytes, kAllocationAlignment);
  allocation.first = checked_add(allocation.base, checked_multiply(offset, size));
  const int64_t end = checked_add(allocation.first, checked_multiply(storage_count(desc), size));
  allocation.bytes = checked_add(end, guard_bytes);

  std::vector<ByteRange> islands = {{allocation.base, allocation.base}};
  for (const ByteRange& island : islands_of(footprint_of(desc))) {
    islands.push_back({allocation.first + island.begin, allocation.first + island.end});
  }
  islands.push_back({end, end});
  std::vector<ByteRange>& live = allocation.live = {{0, allocation.base + guard_bytes}};
  for (const ByteRange& island : islands) {
    if (island.begin - (live.back().end - guard_bytes) > std::max(kLargestLiveGap, 2 * guard_bytes)) {
      live.push_back({island.begin - guard_bytes, 0});
    }
    live.back().end = std::max(live.back().end, island.end + guard_bytes);
  }
  return allocation;
}

void join_allocations(std::span<Allocation> allocations) {
  int64_t bytes = 0;
  std::vector<ByteRange> ranges;
  for (const Allocation& allocation : allocations) {
    bytes = std::max(bytes, allocation.bytes);
    ranges.insert(ranges.end(), allocation.live.begin(), allocation.live.end());
  }
  std::ranges::sort(ranges, {}, &ByteRange::begin);
  std::vector<ByteRange> live;
  for (const ByteRange& range : ranges) {
    if (live.empty() || range.begin > live.back().end) live.push_back(range);
    live.back().end = std::max(live.back().end, range.end);
  }
  for (Allocation& allocation : allocations) {
    allocation.bytes = bytes;
    allocation.live = live;
  }
}

Allocation plan_scratch(int64_t bytes, int64_t guard_bytes) {
  Allocation allocation = plan_allocation(make_desc(DType::u8, {bytes}), 0, guard_bytes);
  if (bytes > kLargestLiveScratch) {
    allocation.live = {{0, allocation.base + kLargestLiveGap},
                       {allocation.base + bytes - kLargestLiveGap, allocation.bytes}};
  }
  return allocation;
}

uint32_t poison_pattern(Poison poison, DType dtype) {
  return row_of(dtype).poison[static_cast<size_t>(poison)];
}

uint64_t poison_bits(uint32_t pattern, DType dtype) {
  return (uint64_t{pattern} << 32 | pattern) & (UINT64_MAX >> (64 - row_of(dtype).bits));
}

void fill_poison(std::byte* memory, ByteRange range, uint32_t pattern) {
  const PatternBlock block(pattern);
  for (int64_t at = range.begin; at < range.end; at += PatternBlock::kBytes) {
    std::memcpy(memory + at, block.at(at),
                static_cast<size_t>(std::min(PatternBlock::kBytes, range.end - at)));
  }
}

std::optional<int64_t> find_damage_outside(const std::byte* memory, const Allocation& allocation,
                                           const TensorDesc& desc, uint32_t pattern) {
  const Runs runs = owned_runs(stored_desc(desc));
  for (const ByteRange& live : allocation.live) {
    for (int64_t at = live.begin; at < live.end;) {
      const int64_t run =
          at < allocation.first ? -1 : std::min((at - allocation.first) / runs.pitch, runs.count - 1);
      const int64_t begin = run < 0 ? at : std::max(at, allocation.first + run * runs.pitch + runs.length);
      const int64_t end =
          run + 1 == runs.count ? live.end : std::min(live.end, allocation.first + (run + 1) * runs.pitch);
      if (const std::optional<int64_t> damage = find_damage(memory, {begin, end}, pattern)) return damage;
      at = end;
    }
  }
  return std::nullopt;
}

}  // namespace conform
