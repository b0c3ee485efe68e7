// The sizes at which kernels change, and how the other axes make room for a long one.
#pragma once

#include <array>
#include <optional>

#include "harness/suite/vary/typical_call.h"

namespace conform {

struct SizeClass {
  int64_t size;
  int64_t most_work;  // As work_of counts it.
  Tier tier = Tier::full;
};

inline constexpr int64_t kProductsPerWork = 32;
inline constexpr int64_t kUsualWork = 200'000;
inline constexpr int64_t kLongWork = 700'000;

inline constexpr auto kSizeClasses = std::to_array<SizeClass>({
    // Less than a tile.
    {1, kUsualWork},
    {3, kUsualWork},
    {8, kUsualWork},
    // Whole tiles and a part, with each alignment.
    {48, kUsualWork},
    {65, kUsualWork},
    {100, kUsualWork},
    {136, kUsualWork},
    {255, kUsualWork},
    {288, kUsualWork},
    {512, kUsualWork},
    {777, kUsualWork},
    // Past a block's threads, long enough to split, and past shared memory.
    {1031, kUsualWork},
    {2048, kLongWork},
    {4104, kLongWork},
    {16'384, kLongWork},
    // Past 15 and 16 bits, and a vocabulary.
    {32'777, 2 * kLongWork},
    {65'600, kLongWork},
    {151'936, kLongWork},
    // Past 65,535 tiles of 16, and of 128.
    {1'048'640, 4'500'000},
    {8'388'736, 36'000'000, Tier::huge},
});

// The typical sizes, with each that fills a tile a little larger, and as unaligned as is valid.
Shape sizes_off_tiles(const TypicalCall& call);

struct Sized {
  Variation variation;
  Case made;
  int64_t work;
};

// The variation with this size, or the next that is valid. The other axes stay as large as the work allows,
// and those of a tile's size shrink last.
std::optional<Sized> with_size(const TypicalCall& call, Variation variation, size_t axis, SizeClass wanted);

}  // namespace conform
