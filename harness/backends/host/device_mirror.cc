#include "harness/backends/host/device_mirror.h"

#include <algorithm>

#include <fmt/format.h>

namespace conform {
namespace {

// Other workers share the device, so larger buffers go back as soon as their call has ended.
constexpr int64_t kLargestKeptBuffer = int64_t{64} << 20;

void require_copied(const char* error, std::string_view direction) {
  if (error != nullptr)
    throw std::runtime_error(fmt::format("copying {} the device failed: {}", direction, error));
}

}  // namespace

void DeviceMirror::begin_call(bool exact_sizes) {
  used_ = 0;
  exact_sizes_ = exact_sizes;
}

void DeviceMirror::end_call() {
  for (Buffer& buffer : buffers_) {
    if (buffer.capacity > kLargestKeptBuffer) buffer = {};
  }
}

std::byte* DeviceMirror::upload(std::byte* host, const Allocation& allocation) {
  if (backend_.allocate == nullptr) return host;
  if (used_ == buffers_.size()) buffers_.emplace_back();
  Buffer& buffer = buffers_[used_];
  const int64_t bytes = std::max<int64_t>(allocation.bytes, 1);
  if (buffer.capacity < bytes || (exact_sizes_ && buffer.capacity != bytes)) {
    buffer = {};
    void* memory = backend_.allocate(backend_.self, static_cast<size_t>(bytes));
    if (memory == nullptr)
      throw DeviceFull(fmt::format("the device has no room for {} MiB more", ceil_div(bytes, 1 << 20)));
    buffer.memory = {static_cast<std::byte*>(memory),
                     [this](std::byte* block) { backend_.release(backend_.self, block); }};
    buffer.capacity = bytes;
  }
  ++used_;
  buffer.host = host;
  buffer.live = allocation.live;
  std::erase_if(buffer.live, [](const ByteRange& range) { return range.begin == range.end; });
  for (const auto [begin, end] : buffer.live) {
    require_copied(backend_.copy_to_device(backend_.self, buffer.memory.get() + begin, host + begin,
                                           static_cast<size_t>(end - begin)),
                   "to");
  }
  return buffer.memory.get();
}

void DeviceMirror::download_all() const {
  for (size_t i = 0; i < used_; ++i) {
    const Buffer& buffer = buffers_[i];
    for (const auto [begin, end] : buffer.live) {
      require_copied(backend_.copy_to_host(backend_.self, buffer.host + begin, buffer.memory.get() + begin,
                                           static_cast<size_t>(end - begin)),
                     "from");
    }
  }
}

}  // namespace conform
