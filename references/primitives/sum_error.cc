#include "references/primitives/sum_error.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <vector>

#include "references/primitives/simd/vector_math.h"

namespace conform {
namespace {

constexpr int64_t kFewestSamples = 16;
constexpr int64_t kMostSamples = 256;
constexpr size_t kLanes = 64;
constexpr size_t kRuns = 16;
constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

// Finite, and scaled so that their squares neither overflow nor all underflow.
std::vector<double> in_safe_range(std::span<const double> terms) {
  std::vector<double> safe(terms.begin(), terms.end());
  std::ranges::replace_if(safe, [](double term) { return !std::isfinite(term); }, 0);
  const double largest = std::abs(std::ranges::max(safe, {}, [](double term) { return std::abs(term); }));
  for (double& term : safe) term = largest > 0 ? term / largest : 0;
  return safe;
}

// The sums of parts of a line that a kernel might add up on their own.
template <size_t kCount>
struct Cells {
  // The sum of squares that the cells' means explain, beyond the line's mean and four deviations of chance.
  [[nodiscard]] double explained(double mean, double variance) const {
    double squares = 0;
    for (size_t i = 0; i < kCount; ++i) {
      const double excess = sums[i] - counts[i] * mean;
      if (counts[i] > 0) squares += excess * excess / counts[i];
    }
    return squares - variance * (kCount + 4 * std::sqrt(2.0 * kCount));
  }

  std::array<double, kCount> sums{};
  std::array<double, kCount> counts{};
};

}  // namespace

Pattern sampled_pattern(int64_t n, double absolute, double u, const std::function<double(int64_t)>& term_at) {
  if (n < 2 || !(absolute > 0 && absolute < INFINITY)) return {};
  const int64_t samples = std::min(n, std::clamp(n / 32, kFewestSamples, kMostSamples));
  const auto all = static_cast<double>(samples);
  const double spacing = static_cast<double>(n) / all;
  const auto width = static_cast<uint64_t>(n / samples);
  const size_t slots = std::bit_ceil(static_cast<size_t>(2 * samples));
  std::array<uint64_t, 2 * kMostSamples> keys;
  std::array<int, 2 * kMostSamples> counts;
  std::fill_n(counts.begin(), slots, 0);
  double counted = 0;
  double pairs = 0;
  double lost = 0;
  for (uint64_t j = 0; j < static_cast<uint64_t>(samples); ++j) {
    const uint64_t at = static_cast<uint64_t>(static_cast<double>(j) * spacing) +
                        (((j + 1) * kGoldenRatio >> 48) * width >> 16);
    const double share = std::abs(term_at(static_cast<int64_t>(at))) / absolute;
    // Two terms round alike if they are within one ulp of the sum of each other.
    const auto key = static_cast<uint64_t>(std::lrint(share / (2 * u)));
    if (key == 0) {
      lost += share;
      continue;
    }
    size_t slot = (key * kGoldenRatio >> 52) & (slots - 1);
    while (counts[slot] > 0 && keys[slot] != key) slot = (slot + 1) & (slots - 1);
    keys[slot] = key;
    pairs += counts[slot]++;
    counted += 1;
  }
  // Smoothly spread terms meet on a coarse grid too, but their errors still cancel.
  const double by_chance = counted * (counted - 1) / 2 * std::min(2 * u * static_cast<double>(n), 0.25);
  return {.repeats = std::max(pairs - by_chance - 2 * std::sqrt(by_chance), 0.0) / (all * (all - 1) / 2),
          .lost = std::min(1.0, 2 * lost * spacing)};
}

Pattern pattern_of(std::span<const double> terms, double u) {
  const size_t count = terms.size();
  if (count < 2) return {};
  const double absolute = sum_of_sizes(terms);
  if (absolute == 0) return {};
  if (!(absolute > 0x1p-400 && absolute < 0x1p400)) return pattern_of(in_safe_range(terms), u);
  const double squares = sum_of_squares(terms);
  Cells<kLanes> lanes;
  add_in_lanes(terms, lanes.sums);
  Cells<kRuns> runs;
  for (size_t run = 0; run < kRuns; ++run) {
    const size_t begin = run * count / kRuns;
    const std::span part = terms.subspan(begin, (run + 1) * count / kRuns - begin);
    runs.counts[run] = static_cast<double>(part.size());
    runs.sums[run] = part.size() < kRuns ? std::reduce(part.begin(), part.end()) : sum_of(part);
  }
  Cells<4> few_lanes;
  for (size_t lane = 0; lane < std::min(kLanes, count); ++lane) {
    const size_t in_lane = (count - lane + kLanes - 1) / kLanes;
    lanes.counts[lane] = static_cast<double>(in_lane);
    few_lanes.sums[lane % 4] += lanes.sums[lane];
    few_lanes.counts[lane % 4] += lanes.counts[lane];
  }
  const auto n = static_cast<double>(count);
  const double mean = std::reduce(runs.sums.begin(), runs.sums.end()) / n;
  const double variance = std::max(squares / n - mean * mean, 0.0);
  Pattern pattern = sampled_pattern(std::ssize(terms), absolute, u,
                                    [&](int64_t i) { return terms[static_cast<size_t>(i)]; });
  pattern.order = std::max({0.0, count > 2 * kLanes ? lanes.explained(mean, variance) : 0,
                            runs.explained(mean, variance), few_lanes.explained(mean, variance)}) /
                  squares;
  pattern.mean = std::max(n * mean * mean - 9 * variance, 0.0) / squares;
  return pattern;
}

Pattern worse_of(const Pattern& a, const Pattern& b) {
  return {std::max(a.repeats, b.repeats), std::max(a.order, b.order), std::max(a.mean, b.mean),
          std::max(a.lost, b.lost)};
}

SumError::SumError(const Precision& precision, int64_t n, bool products, const Pattern& pattern)
    : n_(static_cast<double>(n)),
      u_(precision.u),
      operand_error_(products ? precision.operand_error : 0),
      worst_(u_ * (4 + 2 * n_) + 2 * operand_error_ + (products ? 2 * precision.lost_in_products : 0)),
      // Tensor cores truncate their sums, so with 16-bit operands the errors add up instead of cancelling.
      // And a long serial sum drops every term under half an ulp of it, as many squares are.
      independent_(u_ * (8 + 4 * std::sqrt(n_) + (products && precision.has_16_bit_operands ? n_ / 2 : 0)) +
                   0.1 * n_ * u_ * std::sqrt(n_ * u_) + (products ? precision.lost_in_products : 0)),
      underflow_(n_ * precision.accumulator.smallest_subnormal()),
      largest_(precision.accumulator.largest()) {
  *this = with(pattern);
}

}  // namespace conform
