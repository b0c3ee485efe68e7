// Private memory for large inputs, which is kept from case to case. A fresh page costs several times as much
// as filling it, and far more in a virtual machine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace conform {

// It holds rubbish, and is kept for a later call once it is released.
std::shared_ptr<std::byte> reusable_memory(int64_t bytes);

}  // namespace conform
