#include "references/primitives/pattern.h"

#include <array>
#include <bit>
#include <cmath>
#include <vector>

#include "references/primitives/simd/f32_sizes.h"

namespace conform {
namespace {

constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

// A few of a line's terms, one from each of its equal parts.
class Sample {
 public:
  static constexpr int64_t kMost = 256;

  Sample(int64_t n, double u)
      : size(std::min(n, std::clamp<int64_t>(n / 32, 16, kMost))),
        spacing_(static_cast<double>(n) / static_cast<double>(size)),
        width_(static_cast<uint64_t>(n / size)),
        ulps_(1 / (2 * u)),
        chance_(std::min(2 * u * static_cast<double>(n), 0.25)) {}

  [[nodiscard]] int64_t position(int64_t j) const {
    return static_cast<int64_t>(static_cast<double>(j) * spacing_) +
           static_cast<int64_t>((static_cast<uint64_t>(j + 1) * kGoldenRatio >> 48) * width_ >> 16);
  }

  [[nodiscard]] AlikeTerms count_alike(double absolute, const double* terms) const {
    // A sparse table, since each collision is a mispredicted branch.
    const size_t slots = std::bit_ceil(static_cast<size_t>(16 * size));
    std::array<uint64_t, 16 * kMost> keys;
    std::array<uint16_t, 16 * kMost> counts;
    std::fill_n(counts.begin(), slots, 0);
    AlikeTerms alike;
    for (int64_t j = 0; j < size; ++j) {
      const double share = std::abs(terms[j]) / absolute;
      const auto key = static_cast<uint64_t>(std::lrint(share * ulps_));
      if (key == 0) {
        alike.lost += share;
        continue;
      }
      size_t slot = (key * kGoldenRatio >> 52) & (slots - 1);
      while (counts[slot] > 0 && keys[slot] != key) slot = (slot + 1) & (slots - 1);
      keys[slot] = key;
      alike.pairs += counts[slot]++;
      alike.counted += 1;
    }
    return alike;
  }

  [[nodiscard]] Pattern pattern(const AlikeTerms& alike) const {
    // Smoothly spread terms meet on a coarse grid too, but their errors still cancel.
    const double by_chance = alike.counted * (alike.counted - 1) / 2 * chance_;
    const double more = alike.pairs > 0 ? alike.pairs - by_chance - 2 * std::sqrt(by_chance) : 0;
    return {.repeats = more > 0 ? more / (static_cast<double>(size * (size - 1)) / 2) : 0,
            .lost = std::min(1.0, 2 * alike.lost * spacing_)};
  }

  int64_t size;

 private:
  double spacing_;
  uint64_t width_;
  double ulps_;  // In the sum.
  double chance_;
};

// The terms are finite, and their squares neither overflow nor all underflow.
bool is_in_safe_range(const LineSums& sums) { return sums.sizes > 0x1p-400 && sums.sizes < 0x1p400; }

std::vector<double> in_safe_range(std::span<const double> terms) {
  std::vector<double> safe(terms.begin(), terms.end());
  std::ranges::replace_if(safe, [](double term) { return !std::isfinite(term); }, 0);
  const double largest = std::abs(std::ranges::max(safe, {}, [](double term) { return std::abs(term); }));
  for (double& term : safe) term = largest > 0 ? term / largest : 0;
  return safe;
}

// Completes the pattern of a line's sample.
Pattern with_sums(Pattern pattern, const LineSums& sums, int64_t count) {
  const auto n = static_cast<double>(count);
  const double mean = sums.sum / n;
  const double variance = std::max(sums.squares / n - mean * mean, 0.0);
  // Chance explains some too: up to four deviations over its mean.
  const auto explained = [&](double squares, double parts) {
    return squares - variance * (parts + 4 * std::sqrt(2 * parts));
  };
  pattern.order = std::max({0.0, explained(sums.of_lanes, kLanesOfLine), explained(sums.of_runs, kRunsOfLine),
                            explained(sums.of_few_lanes, kFewLanesOfLine)}) /
                  sums.squares;
  pattern.mean = std::max(n * mean * mean - 9 * variance, 0.0) / sums.squares;
  pattern.rms = std::sqrt(sums.squares / n);
  pattern.sparsity = std::max(1 - sums.sizes / (n * pattern.rms), 0.0);
  pattern.spread = pattern.rms >= kLeastF32Size && pattern.rms <= kMostF32Size
                       ? std::sqrt(std::max(n * sums.fourths / (sums.squares * sums.squares) - 1, 0.0))
                       : INFINITY;
  return pattern;
}

}  // namespace

Pattern sampled_pattern(int64_t n, double absolute, double u, const ReadTerms& read) {
  if (n < 2 || !(absolute > 0 && absolute < INFINITY)) return {};
  const Sample sample(n, u);
  std::array<int64_t, Sample::kMost> positions;
  std::array<double, Sample::kMost> terms;
  for (int64_t j = 0; j < sample.size; ++j) positions[static_cast<size_t>(j)] = sample.position(j);
  read({positions.data(), static_cast<size_t>(sample.size)}, terms.data());
  return sample.pattern(sample.count_alike(absolute, terms.data()));
}

Pattern pattern_of(std::span<const double> terms, double u) { return pattern_of(terms, line_sums(terms), u); }

Pattern pattern_of(std::span<const double> terms, const LineSums& sums, double u) {
  if (terms.size() < 2) return {.spread = INFINITY};
  if (sums.sizes == 0) return {};
  if (!is_in_safe_range(sums)) {
    Pattern scaled = pattern_of(in_safe_range(terms), u);
    scaled.spread = INFINITY;
    return scaled;
  }
  const auto read = [&](std::span<const int64_t> positions, double* out) {
    std::ranges::transform(positions, out, [&](int64_t at) { return terms[static_cast<size_t>(at)]; });
  };
  return with_sums(sampled_pattern(std::ssize(terms), sums.sizes, u, read), sums, std::ssize(terms));
}

std::vector<size_t> patterns_of_columns(int64_t rows, const ReadRows& read, double u,
                                        std::span<Pattern> patterns) {
  constexpr int64_t kRowsAtOnce = 64;
  const int64_t columns = std::ssize(patterns);
  const Sample sample(rows, u);
  ColumnSums running(rows, columns);
  std::vector<double> sampled;
  sampled.reserve(static_cast<size_t>(sample.size * columns));
  for (int64_t first = 0, taken = 0; first < rows; first += kRowsAtOnce) {
    const int64_t end = std::min(rows, first + kRowsAtOnce);
    const double* some = read(first, end - first);
    running.add(some, first, end);
    for (; taken < sample.size && sample.position(taken) < end; ++taken) {
      const double* row = some + (sample.position(taken) - first) * columns;
      sampled.insert(sampled.end(), row, row + columns);
    }
  }
  const std::vector<LineSums> sums = running.totals();
  const std::vector<AlikeTerms> alike = running.count_alike(sampled, u);
  std::vector<size_t> unsafe;
  for (size_t j = 0; j < patterns.size(); ++j) {
    patterns[j] = is_in_safe_range(sums[j]) ? with_sums(sample.pattern(alike[j]), sums[j], rows) : Pattern{};
    if (!is_in_safe_range(sums[j]) && sums[j].sizes != 0) unsafe.push_back(j);
  }
  return unsafe;
}

Pattern worse_of(const Pattern& a, const Pattern& b) {
  return {std::max(a.repeats, b.repeats),
          std::max(a.order, b.order),
          std::max(a.mean, b.mean),
          std::max(a.lost, b.lost),
          0,
          std::max(a.spread, b.spread),
          std::max(a.sparsity, b.sparsity)};
}

}  // namespace conform
