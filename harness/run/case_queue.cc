#include "harness/run/case_queue.h"

namespace conform {

std::optional<size_t> CaseQueue::take() {
  std::unique_lock lock(mutex_);
  room_.wait(lock, [&] { return is_over() || reserved_ == 0 || costs_[next_] <= limit_ - reserved_; });
  if (is_over()) return std::nullopt;
  reserved_ += costs_[next_];
  return next_++;
}

void CaseQueue::finish(size_t index) {
  const std::lock_guard lock(mutex_);
  reserved_ -= costs_[index];
  room_.notify_all();
}

void CaseQueue::stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  room_.notify_all();
}

bool CaseQueue::has_more() {
  const std::lock_guard lock(mutex_);
  return !is_over();
}

}  // namespace conform
