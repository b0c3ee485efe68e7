#include "harness/suite/crossing.h"

#include <algorithm>
#include <numeric>

#include "harness/suite/inputs/random.h"

namespace conform {
namespace {

// Which pairs of values have met.
class Meetings {
 public:
  explicit Meetings(const std::vector<size_t>& sizes) : starts_(sizes.size() + 1) {
    std::partial_sum(sizes.begin(), sizes.end(), starts_.begin() + 1);
    met_.resize(starts_.back() * starts_.back());
  }

  [[nodiscard]] bool have_met(size_t axis, size_t value, size_t other, size_t other_value) const {
    return met_[(starts_[axis] + value) * starts_.back() + starts_[other] + other_value];
  }

  void record(const std::vector<size_t>& point) {
    for (size_t a = 0; a < point.size(); ++a) {
      for (size_t b = 0; b < point.size(); ++b) {
        met_[(starts_[a] + point[a]) * starts_.back() + starts_[b] + point[b]] = true;
      }
    }
  }

 private:
  std::vector<size_t> starts_;
  std::vector<bool> met_;
};

constexpr size_t kUnset = ~size_t{0};

// Gives each unset axis the value that meets the most new partners. `salt` varies the choice among equals.
void complete(std::vector<size_t>& point, const std::vector<size_t>& sizes, const Meetings& meetings,
              size_t salt) {
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (point[axis] != kUnset) continue;
    const size_t start = mix_bits(salt * sizes.size() + axis) % sizes[axis];
    size_t best = start;
    size_t best_gain = 0;
    for (size_t i = 0; i < sizes[axis]; ++i) {
      const size_t value = (start + i) % sizes[axis];
      size_t gain = 0;
      for (size_t other = 0; other < sizes.size(); ++other) {
        if (point[other] != kUnset && !meetings.have_met(axis, value, other, point[other])) ++gain;
      }
      if (gain > best_gain) {
        best = value;
        best_gain = gain;
      }
    }
    point[axis] = best;
  }
}

}  // namespace

Points pairwise_points(const std::vector<size_t>& sizes) {
  // The two longest axes need the most points, so they go first and the others ride along.
  std::vector<size_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t axis) { return sizes[axis]; });

  Meetings meetings(sizes);
  Points points;
  for (size_t i = 0; i < order.size(); ++i) {
    for (size_t j = i + 1; j < order.size(); ++j) {
      const size_t a = order[i];
      const size_t b = order[j];
      for (size_t pair = 0; pair < sizes[a] * sizes[b]; ++pair) {
        if (meetings.have_met(a, pair / sizes[b], b, pair % sizes[b])) continue;
        std::vector<size_t> point(sizes.size(), kUnset);
        point[a] = pair / sizes[b];
        point[b] = pair % sizes[b];
        complete(point, sizes, meetings, points.size());
        meetings.record(point);
        points.push_back(std::move(point));
      }
    }
  }
  std::ranges::sort(points);
  return points;
}

}  // namespace conform
