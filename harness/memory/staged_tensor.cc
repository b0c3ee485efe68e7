#include "harness/memory/staged_tensor.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "harness/formats/packing.h"
#include "harness/memory/huge_pages.h"
#include "harness/memory/mapping.h"
#include "harness/memory/spare_memory.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

constexpr int64_t kBytesPerTask = int64_t{2} << 20;

std::shared_ptr<std::byte> allocate(int64_t bytes, bool is_all_live) {
  if (bytes < kBytesPerTask) {
    return {static_cast<std::byte*>(::operator new(static_cast<size_t>(bytes))),
            [](std::byte* memory) { ::operator delete(memory); }};
  }
  return is_all_live ? reusable_memory(bytes) : map_memory(bytes, -1);
}

template <class Body>
void for_each_live_chunk(const Allocation& allocation, const Body& body) {
  for (const ByteRange& range : allocation.live) {
    parallel_chunks(range.end - range.begin, kBytesPerTask,
                    [&](int64_t first, int64_t count) { body(range.begin + first, count); });
  }
}

void fill_around_elements(std::byte* memory, const Allocation& allocation, const TensorDesc& desc) {
  const uint32_t poison = poison_pattern(Poison::input, desc.dtype);
  const int64_t size = size_of(desc.dtype);
  if (allocation.live.size() == 1 && !is_packed(desc.dtype) && ElementMap(desc).is_contiguous()) {
    fill_poison(memory, {0, allocation.first}, poison);
    fill_poison(memory, {allocation.first + desc.count() * size, allocation.bytes}, poison);
    return;
  }
  for_each_live_chunk(allocation,
                      [&](int64_t at, int64_t count) { fill_poison(memory, {at, at + count}, poison); });
  if (!is_tiled(desc.layout) || desc.count() == 0) return;
  const TensorDesc panels = footprint_of(desc);
  const int64_t length = panels.shape.back();
  for (int64_t panel = 0; panel < panels.count() / length; ++panel)
    std::memset(memory + allocation.first + panel * panels.ld * size, 0, static_cast<size_t>(length * size));
}

}  // namespace

StagedTensor::StagedTensor(const TensorDesc& desc, int64_t offset, int64_t guard_bytes,
                           const std::function<void(std::byte* first)>& write)
    : allocation_(plan_allocation(desc, offset, guard_bytes)) {
  const bool is_all_live = allocation_.live.size() == 1;
  const std::shared_ptr<std::byte> memory = allocate(allocation_.bytes, is_all_live);
  memory_ = memory;
  fill_around_elements(memory.get(), allocation_, desc);
  if (!is_packed(desc.dtype)) {
    write(memory.get() + allocation_.first);
    operand_ = {{desc, memory.get() + allocation_.first, memory}};
    return;
  }
  const std::shared_ptr<std::byte> unpacked = allocate(2 * allocation_.bytes, is_all_live);
  for_each_live_chunk(allocation_, [&](int64_t at, int64_t count) {
    unpack_pairs(memory.get() + at, count, unpacked.get() + 2 * at);
  });
  write(unpacked.get() + 2 * allocation_.first);
  for_each_live_chunk(allocation_, [&](int64_t at, int64_t count) {
    pack_pairs(unpacked.get() + 2 * at, count, memory.get() + at);
  });
  operand_ = {{desc, unpacked.get() + 2 * allocation_.first, unpacked}};
}

StagedTensor::StagedTensor(const TensorView& view)
    : allocation_{.bytes = storage_count(view.desc) * size_of(view.desc.dtype) /
                           elements_per_byte(view.desc.dtype)},
      memory_(view.owner, view.data),
      operand_{view} {
  allocation_.live = {{0, allocation_.bytes}};
}

int64_t StagedTensor::offset() const {
  return (allocation_.first - allocation_.base) * elements_per_byte(desc().dtype) / size_of(desc().dtype);
}

StagedTensor StagedTensor::copy_of(const TensorView& output, int64_t guard_bytes) {
  const TensorReader reader(output);
  const ElementMap map(output.desc);
  const auto copy = [&](std::byte* data) {
    parallel_chunks(output.desc.count(), kElementsPerTask, [&](int64_t first, int64_t count) {
      std::vector<std::byte> buffer;
      map.scatter(reader.bits(first, count, buffer), first, count, data);
    });
  };
  return {output.desc, 0, guard_bytes, copy};
}

std::vector<StagedTensor> StagedTensor::together(std::span<const SharingTensor> tensors,
                                                 int64_t guard_bytes) {
  std::vector<Allocation> plans;
  for (const SharingTensor& tensor : tensors)
    plans.push_back(plan_allocation(tensor.desc, tensor.offset, guard_bytes));
  join_allocations(plans);
  const std::shared_ptr<std::byte> memory = allocate(plans[0].bytes, plans[0].live.size() == 1);
  const uint32_t poison = poison_pattern(Poison::input, tensors[0].desc.dtype);
  for_each_live_chunk(
      plans[0], [&](int64_t at, int64_t count) { fill_poison(memory.get(), {at, at + count}, poison); });
  for (size_t i = 0; i < tensors.size(); ++i) tensors[i].write(memory.get() + plans[i].first);
  std::vector<StagedTensor> staged(tensors.size(), StagedTensor());
  for (size_t i = 0; i < tensors.size(); ++i) {
    staged[i].allocation_ = plans[i];
    staged[i].memory_ = memory;
    staged[i].operand_ = {{tensors[i].desc, memory.get() + plans[i].first, memory}};
    staged[i].is_shared_ = true;
  }
  return staged;
}

StagedTensor StagedTensor::apart(int64_t guard_bytes) const {
  if (!is_shared_) return *this;
  return {desc(), offset(), guard_bytes,
          [&](std::byte* first) { copy_elements(operand_.view, {desc(), first}); }};
}

void StagedTensor::copy_to(std::byte* memory) const {
  for (const ByteRange& range : allocation_.live) copy_in_huge_pages(start(), memory, range);
}

std::optional<int64_t> StagedTensor::first_difference(const std::byte* memory) const {
  std::mutex mutex;
  std::optional<int64_t> first;
  for_each_live_chunk(allocation_, [&](int64_t at, int64_t count) {
    if (std::memcmp(memory + at, start() + at, static_cast<size_t>(count)) == 0) return;
    const int64_t found = std::mismatch(memory + at, memory + at + count, start() + at).first - memory;
    const std::lock_guard lock(mutex);
    first = std::min(first.value_or(found), found);
  });
  return first;
}

TensorView StagedTensor::swap_out(std::byte* memory) const {
  const TensorDesc stored = stored_desc(desc());
  const NewTensor taken(make_desc(stored.dtype, stored.shape));
  const ElementMap map(stored);
  const TensorReader own({stored, start() + allocation_.first});
  parallel_chunks(stored.count(), kElementsPerTask, [&](int64_t first, int64_t count) {
    map.gather(memory + allocation_.first, first, count, taken.data + first * size_of(stored.dtype));
    std::vector<std::byte> buffer;
    map.scatter(own.bits(first, count, buffer), first, count, memory + allocation_.first);
  });
  return is_packed(desc().dtype) ? view_of_stored(make_desc(desc().dtype, desc().shape), taken.data)
                                 : taken.view;
}

size_t first_in_allocation(std::span<const StagedTensor> tensors, size_t index) {
  for (size_t other = 0; other < index && tensors[index].is_shared(); ++other) {
    if (tensors[index].shares_with(tensors[other])) return other;
  }
  return index;
}

}  // namespace conform
