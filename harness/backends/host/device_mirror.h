// Copies of the arena's allocations on a backend's device, guards and all.
#pragma once

#include <conform/backend.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <vector>

#include "harness/memory/allocation.h"

namespace conform {

struct DeviceFull : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// For a backend that works in host memory, an allocation is its own mirror.
// A call's n-th allocation reuses the n-th buffer, so a repeated problem gets the same device addresses.
class DeviceMirror {
 public:
  explicit DeviceMirror(const ConformBackend& backend) : backend_(backend) {}

  // With `exact_sizes` no buffer is longer than its allocation, so a memory checker sees any overrun.
  void begin_call(bool exact_sizes);
  void end_call();
  // The backend's address of the allocation. Throws DeviceFull or std::runtime_error.
  std::byte* upload(std::byte* host, const Allocation& allocation);
  // Brings the live ranges of every allocation of this call back. Throws std::runtime_error.
  void download_all() const;

 private:
  struct Buffer {
    std::shared_ptr<std::byte> memory;
    int64_t capacity = 0;
    std::byte* host = nullptr;
    std::vector<ByteRange> live;
  };

  const ConformBackend& backend_;
  std::vector<Buffer> buffers_;
  size_t used_ = 0;
  bool exact_sizes_ = false;
};

}  // namespace conform
