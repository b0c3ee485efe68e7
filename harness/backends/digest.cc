#include "harness/backends/digest.h"

#include <atomic>

#include <fmt/format.h>
#define XXH_INLINE_ALL
#define XXH_PREFETCH_DIST 2048  // Its default is too near for a server's memory.
#include <xxhash.h>

#include "harness/suite/inputs/random.h"
#include "references/tensor/parallel.h"

namespace conform {

std::string digest_of(std::span<const TensorView> tensors) {
  // Stored digests depend on this.
  constexpr int64_t kElementsPerHash = 65536;
  uint64_t digest = 0;
  for (const TensorView& tensor : tensors) {
    const TensorReader reader(tensor);
    std::atomic<uint64_t> sum = 0;
    parallel_chunks(tensor.desc.count(), kElementsPerHash, [&](int64_t first, int64_t count) {
      std::vector<std::byte> buffer;
      const auto bytes = static_cast<size_t>(count * size_of(tensor.desc.dtype));
      sum += XXH3_64bits_withSeed(reader.bits(first, count, buffer), bytes, static_cast<uint64_t>(first));
    });
    digest = mix_bits(digest ^ sum);
  }
  return fmt::format("{:016x}", digest);
}

}  // namespace conform
