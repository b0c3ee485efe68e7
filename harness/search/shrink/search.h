// The smallest failing case so far, and the rules by which another takes its place.
#pragma once

#include <cstdint>
#include <functional>
#include <set>

#include "harness/suite/case.h"

namespace conform {

template <class Item>
void erase_range(std::vector<Item>& items, size_t begin, size_t end) {
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(begin),
              items.begin() + static_cast<std::ptrdiff_t>(end));
}

// In all its tensors, intermediates included.
int64_t element_total(const Case& problem);
bool has_empty_tensor(const Case& problem);

class Search {
 public:
  // Both functions may throw to end the search. `keep_going` is called often.
  Search(Case start, std::function<bool(const Case&)> still_fails, std::function<void()> keep_going);

  // Valid until the next attempt.
  [[nodiscard]] const Case& best() const { return best_; }
  [[nodiscard]] int64_t steps() const { return steps_; }

  // Settles the candidate, and says whether it is valid, or invalid for the same reason, as the best is.
  [[nodiscard]] bool admits(Case& candidate) const;
  // The candidate becomes the best if it is admitted, is new, is not much larger, and fails.
  bool attempt(Case candidate);
  // The same for a copy of the best with this change.
  bool attempt_edit(const std::function<void(Case&)>& edit);
  // Goes back to an earlier best.
  void restore(Case earlier) { best_ = std::move(earlier); }

 private:
  Case best_;
  std::function<bool(const Case&)> still_fails_;
  std::function<void()> keep_going_;
  std::set<size_t> tried_;  // Hashes.
  int64_t steps_ = 0;
};

// Looks for the least number from `least` up for which `attempt` succeeds: first among those where kernels
// change paths, then by bisection. After a success, `current` gives the number that was taken.
void lower(int64_t least, const std::function<int64_t()>& current,
           const std::function<bool(int64_t)>& attempt);

// Offers ever shorter ranges [begin, end) of a list, from the whole to single items, later ones first.
// `attempt` may remove the items of the range that it is given.
void for_each_range(const std::function<size_t()>& count, const std::function<void(size_t, size_t)>& attempt);

}  // namespace conform
