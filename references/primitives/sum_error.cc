#include "references/primitives/sum_error.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <vector>

#include "references/primitives/simd/f32_sizes.h"
#include "references/primitives/simd/vector_math.h"

namespace conform {
namespace {

constexpr int64_t kFewestSamples = 16;
constexpr int64_t kMostSamples = 256;
constexpr size_t kLanes = 64;
constexpr size_t kRuns = kRunsOfLine;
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
    std::array<double, kCount> explained;
    for (size_t i = 0; i < kCount; ++i) {
      const double excess = sums[i] - counts[i] * mean;
      explained[i] = excess * excess / (counts[i] > 1 ? counts[i] : 1);
    }
    const double squares = std::reduce(explained.begin(), explained.end());
    return squares - variance * (kCount + 4 * std::sqrt(2.0 * kCount));
  }

  // For cells that take the terms in turn.
  void count_lanes(size_t terms) {
    const size_t rounds = terms / kCount;
    counts.fill(static_cast<double>(rounds));
    std::fill_n(counts.begin(), terms % kCount, static_cast<double>(rounds + 1));
  }

  std::array<double, kCount> sums{};
  std::array<double, kCount> counts{};
};

SumRules sum_rules(const Precision& precision, double n, bool products) {
  const double u = precision.u;
  const double operand_error = products ? precision.operand_error : 0;
  const double lost = products ? precision.lost_in_products : 0;
  // Tensor cores truncate their sums, so with 16-bit operands the errors add up instead of cancelling.
  const double truncated = products && precision.has_16_bit_operands ? n / 2 : 0;
  // A long serial sum drops every term under half an ulp of it, as many squares are.
  const double dropped = 0.1 * n * u * std::sqrt(n * u);
  return {.n = n,
          .worst = u * (4 + 2 * n) + 2 * operand_error + 2 * lost,
          .independent = u * (8 + 4 * std::sqrt(n) + truncated) + dropped + lost,
          .of_alike = u * n,
          .operand_error = operand_error,
          .underflow = n * precision.accumulator.smallest_subnormal()};
}

template <class TermAt>
Pattern pattern_of_sample(int64_t n, double absolute, double u, const TermAt& term_at) {
  if (n < 2 || !(absolute > 0 && absolute < INFINITY)) return {};
  const int64_t samples = std::min(n, std::clamp(n / 32, kFewestSamples, kMostSamples));
  const auto all = static_cast<double>(samples);
  const double spacing = static_cast<double>(n) / all;
  const auto width = static_cast<uint64_t>(n / samples);
  // A sparse table, since each collision is a mispredicted branch.
  const size_t slots = std::bit_ceil(static_cast<size_t>(16 * samples));
  std::array<uint64_t, 16 * kMostSamples> keys;
  std::array<uint16_t, 16 * kMostSamples> counts;
  std::fill_n(counts.begin(), slots, 0);
  double counted = 0;
  double pairs = 0;
  double lost = 0;
  for (uint64_t j = 0; j < static_cast<uint64_t>(samples); ++j) {
    const int64_t at = static_cast<int64_t>(static_cast<double>(static_cast<int64_t>(j)) * spacing) +
                       static_cast<int64_t>(((j + 1) * kGoldenRatio >> 48) * width >> 16);
    const double share = std::abs(term_at(at)) / absolute;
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

}  // namespace

Pattern sampled_pattern(int64_t n, double absolute, double u, const std::function<double(int64_t)>& term_at) {
  return pattern_of_sample(n, absolute, u, term_at);
}

Pattern pattern_of(std::span<const double> terms, double u) {
  const size_t count = terms.size();
  if (count < 2) return {.spread = INFINITY};
  Cells<kLanes> lanes;
  Cells<kRuns> runs;
  const auto [absolute, squares, fourths] = line_sums(terms, lanes.sums, runs.sums);
  if (absolute == 0) return {};
  if (!(absolute > 0x1p-400 && absolute < 0x1p400)) {
    Pattern scaled = pattern_of(in_safe_range(terms), u);
    scaled.spread = INFINITY;
    return scaled;
  }
  for (size_t run = 0; run < kRuns; ++run) {
    const auto in_run = static_cast<int64_t>((run + 1) * count / kRuns - run * count / kRuns);
    runs.counts[run] = static_cast<double>(in_run);
  }
  Cells<4> few_lanes;
  few_lanes.count_lanes(count);
  for (size_t lane = 0; lane < kLanes; lane += 4) {
    for (size_t i = 0; i < 4; ++i) few_lanes.sums[i] += lanes.sums[lane + i];
  }
  if (count > 2 * kLanes) lanes.count_lanes(count);
  const auto n = static_cast<double>(count);
  const double mean = std::reduce(runs.sums.begin(), runs.sums.end()) / n;
  const double variance = std::max(squares / n - mean * mean, 0.0);
  Pattern pattern = pattern_of_sample(std::ssize(terms), absolute, u,
                                      [&](int64_t i) { return terms[static_cast<size_t>(i)]; });
  pattern.order = std::max({0.0, count > 2 * kLanes ? lanes.explained(mean, variance) : 0,
                            runs.explained(mean, variance), few_lanes.explained(mean, variance)}) /
                  squares;
  pattern.mean = std::max(n * mean * mean - 9 * variance, 0.0) / squares;
  pattern.rms = std::sqrt(squares / n);
  pattern.angle = std::acos(std::min(absolute / n / pattern.rms, 1.0));
  pattern.spread = pattern.rms >= kLeastF32Size && pattern.rms <= kMostF32Size
                       ? std::sqrt(std::max(n * fourths / (squares * squares) - 1, 0.0))
                       : INFINITY;
  return pattern;
}

Pattern worse_of(const Pattern& a, const Pattern& b) {
  return {std::max(a.repeats, b.repeats),
          std::max(a.order, b.order),
          std::max(a.mean, b.mean),
          std::max(a.lost, b.lost),
          0,
          std::max(a.spread, b.spread),
          std::max(a.angle, b.angle)};
}

SumError::SumError(const Precision& precision, int64_t n, bool products, const Pattern& pattern)
    : rules_(sum_rules(precision, static_cast<double>(n), products)),
      largest_(precision.accumulator.largest()) {
  *this = with(pattern);
}

// Its errors are independent of the kernel's, and it rounds to nearest. Half a kernel's 4 sqrt(n) is then
// seven deviations.
SumError SumError::with_f32_reference() const {
  constexpr auto kRun = static_cast<double>(kGemmRun);
  const double additions = std::min(rules_.n, kRun) + std::floor(rules_.n / kRun);
  const double u = kF32.unit_roundoff();
  SumError result = *this;
  result.rules_.worst += u * additions;
  result.rules_.independent += 2 * u * std::sqrt(additions);
  result.rules_.of_alike += u * additions;
  return result.with({});
}

}  // namespace conform
