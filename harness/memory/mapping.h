// Ownership of mapped memory.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include "harness/system/file_descriptor.h"
#include "references/tensor/pages.h"

namespace conform {

// Shares the file, or with a negative `file` is private and zeroed. Pages cost nothing until touched. The
// address is a multiple of kHugePageBytes, without which no huge page could back it.
inline std::shared_ptr<std::byte> map_memory(int64_t bytes, int file) {
  const auto checked = [](void* address) {
    check_errno(address == MAP_FAILED ? -1 : 0, "cannot map memory for a case's tensors");
    return static_cast<std::byte*>(address);
  };
  const auto length = static_cast<size_t>(bytes);
  const size_t reserved = length + kHugePageBytes;
  const std::shared_ptr<std::byte> range(
      checked(mmap(nullptr, reserved, PROT_NONE, MAP_NORESERVE | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
      [reserved](std::byte* memory) { munmap(memory, reserved); });
  void* start = range.get();
  size_t room = reserved;
  std::align(kHugePageBytes, length, start, room);
  const int flags = MAP_FIXED | MAP_NORESERVE | (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);
  return {range, checked(mmap(start, length, PROT_READ | PROT_WRITE, flags, file, 0))};
}

}  // namespace conform
