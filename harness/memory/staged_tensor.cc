#include "harness/memory/staged_tensor.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "harness/inputs/generate.h"
#include "harness/memory/huge_pages.h"
#include "harness/memory/mapping.h"
#include "references/core/parallel.h"

namespace conform {
namespace {

constexpr int64_t kBytesPerTask = int64_t{2} << 20;

std::shared_ptr<std::byte> allocate(const Allocation& allocation) {
  if (allocation.bytes < kBytesPerTask) {
    return {static_cast<std::byte*>(::operator new(static_cast<size_t>(allocation.bytes))),
            [](std::byte* memory) { ::operator delete(memory); }};
  }
  std::shared_ptr<std::byte> memory = map_memory(allocation.bytes, -1);
  if (allocation.live.size() == 1) prefer_huge_pages(memory.get(), allocation.bytes);
  return memory;
}

template <class Body>
void for_each_live_chunk(const Allocation& allocation, const Body& body) {
  for (const ByteRange& range : allocation.live) {
    parallel_chunks(range.end - range.begin, kBytesPerTask,
                    [&](int64_t first, int64_t count) { body(range.begin + first, count); });
  }
}

}  // namespace

StagedTensor::StagedTensor(const TensorDesc& desc, int64_t offset, int64_t guard_bytes)
    : allocation_(plan_allocation(desc, offset, guard_bytes)),
      memory_(allocate(allocation_)),
      operand_{{desc, memory_.get() + allocation_.first, memory_}} {
  const uint32_t poison = poison_pattern(Poison::input, desc.dtype);
  const int64_t size = size_of(desc.dtype);
  if (allocation_.live.size() == 1 && ElementMap(desc).is_contiguous()) {
    fill_poison(memory_.get(), {0, allocation_.first}, poison);
    fill_poison(memory_.get(), {allocation_.first + desc.count() * size, allocation_.bytes}, poison);
    return;
  }
  for_each_live_chunk(
      allocation_, [&](int64_t at, int64_t count) { fill_poison(memory_.get(), {at, at + count}, poison); });
  if (!is_tiled(desc.layout) || desc.count() == 0) return;
  const TensorDesc panels = footprint_of(desc);
  const int64_t length = panels.shape.back();
  for (int64_t panel = 0; panel < panels.count() / length; ++panel) {
    std::memset(memory_.get() + allocation_.first + panel * panels.ld * size, 0,
                static_cast<size_t>(length * size));
  }
}

StagedTensor StagedTensor::generate(const TensorSpec& spec, uint64_t stream_key, int64_t guard_bytes) {
  StagedTensor staged(spec.desc, spec.offset, guard_bytes);
  generate_elements(spec, stream_key, staged.memory_.get() + staged.allocation_.first);
  staged.operand_.draw = draw_of(spec);
  return staged;
}

StagedTensor StagedTensor::copy_of(const TensorView& output, int64_t guard_bytes, Draw draw) {
  StagedTensor staged(output.desc, 0, guard_bytes);
  staged.operand_.draw = draw;
  const TensorReader reader(output);
  const ElementMap map(output.desc);
  parallel_chunks(output.desc.count(), kElementsPerTask, [&](int64_t first, int64_t count) {
    std::vector<std::byte> buffer;
    map.scatter(reader.bits(first, count, buffer), first, count,
                staged.memory_.get() + staged.allocation_.first);
  });
  return staged;
}

void StagedTensor::copy_to(std::byte* memory) const {
  for (const ByteRange& range : allocation_.live) {
    fill_in_huge_pages(memory, range, [&](ByteRange part) {
      std::memcpy(memory + part.begin, memory_.get() + part.begin,
                  static_cast<size_t>(part.end - part.begin));
    });
  }
}

std::optional<int64_t> StagedTensor::first_difference(const std::byte* memory) const {
  std::mutex mutex;
  std::optional<int64_t> first;
  for_each_live_chunk(allocation_, [&](int64_t at, int64_t count) {
    if (std::memcmp(memory + at, memory_.get() + at, static_cast<size_t>(count)) == 0) return;
    const int64_t found = std::mismatch(memory + at, memory + at + count, memory_.get() + at).first - memory;
    const std::lock_guard lock(mutex);
    first = std::min(first.value_or(found), found);
  });
  return first;
}

std::vector<Operand> operands_of(std::span<const StagedTensor> tensors) {
  std::vector<Operand> operands;
  operands.reserve(tensors.size());
  for (const StagedTensor& tensor : tensors) operands.push_back(tensor.operand());
  return operands;
}

}  // namespace conform
