// Memory that a thread will read soon. A burst of prefetches waits for memory as the loads would, so loops
// that only compute fetch it a few cache lines at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "references/tensor/pages.h"

namespace conform {

class ReadAhead {
 public:
  // Addresses are integers, since they may lie past a tensor or outlive it. Lengths are in bytes.
  struct Rows {
    uintptr_t first = 0;
    int64_t count = 0;
    int64_t length = 0;
    int64_t pitch = 0;
  };

  static ReadAhead& of_thread() {
    thread_local constinit ReadAhead own;
    return own;
  }

  // The latest are fetched first. If too many wait, nothing has been fetching them, and they are dropped.
  void add(const Rows& rows) {
    if (count_ == waiting_.size()) count_ = 0;
    if (rows.count > 0) waiting_[count_++] = {rows};
  }

  // It may go up to that many lines past a row.
  template <int64_t kLines>
  void fetch() {
    if (count_ == 0) return;
    auto& [rows, done] = waiting_[count_ - 1];
#pragma GCC unroll 8
    for (int64_t line = 0; line < kLines; ++line) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      __builtin_prefetch(reinterpret_cast<const void*>(rows.first + done + line * kCacheLine), 0, 2);
    }
    done += kLines * kCacheLine;
    if (done < rows.length) return;
    done = 0;
    rows.first += rows.pitch;
    if (--rows.count == 0) --count_;
  }

 private:
  struct Waiting {
    Rows rows;
    int64_t done = 0;  // Of the first row.
  };

  std::array<Waiting, 4> waiting_{};
  size_t count_ = 0;
};

}  // namespace conform
