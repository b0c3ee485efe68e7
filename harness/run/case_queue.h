// Hands out cases in order, and holds one back while those under way would leave it no memory.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

namespace conform {

class CaseQueue {
 public:
  // A case that costs more than the limit runs alone.
  CaseQueue(std::vector<int64_t> costs, int64_t limit) : costs_(std::move(costs)), limit_(limit) {}

  // Nothing once every case is taken or the run is stopping.
  std::optional<size_t> take();
  void finish(size_t index);
  void stop();
  [[nodiscard]] bool has_more();

 private:
  [[nodiscard]] bool is_over() const { return stopped_ || next_ == costs_.size(); }

  std::vector<int64_t> costs_;
  int64_t limit_;
  std::mutex mutex_;
  std::condition_variable room_;
  size_t next_ = 0;
  int64_t reserved_ = 0;
  bool stopped_ = false;
};

}  // namespace conform
