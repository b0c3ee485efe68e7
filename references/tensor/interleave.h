// Weaving a few dense lines into one, as a pixel shuffle does.
#pragma once

#include <cstddef>
#include <cstdint>

namespace conform {

// Line i starts `i * spacing` elements after the first.
struct Lines {
  const std::byte* first;
  int64_t element_bytes;
  int64_t count;
  int64_t length;
  int64_t spacing;
};

// Writes element 0 of each line, then element 1 of each, and so on. False, with nothing written, unless there
// are two to four lines of 16 or 32 bits.
[[nodiscard]] bool interleave(const Lines& lines, std::byte* out);

}  // namespace conform
