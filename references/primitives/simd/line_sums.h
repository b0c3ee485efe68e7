// The sums from which a line's Pattern is made: of one line, or of each column of a matrix.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace conform {

// The parts of a line that a kernel might add up on their own: equal runs, or lanes that take terms in turn.
inline constexpr int64_t kRunsOfLine = 16;
inline constexpr int64_t kLanesOfLine = 64;
inline constexpr int64_t kFewLanesOfLine = 4;

inline int64_t lanes_for(int64_t n) { return n > 2 * kLanesOfLine ? kLanesOfLine : kFewLanesOfLine; }

struct LineSums {
  double sum;  // In the same order as the next.
  double sizes;
  double squares;
  double fourths;
  // The sums of squares that the parts' means explain, beyond the line's mean.
  double of_runs;
  double of_lanes;  // 0 unless some lane has three terms.
  double of_few_lanes;
};

LineSums line_sums(std::span<const double> values);

// Of a sample of a line. Each term's size is rounded to a whole number of ulps of the sum of sizes.
struct AlikeTerms {
  double counted = 0;  // Those that are then not zero.
  double pairs = 0;    // Of those, that are equal.
  double lost = 0;     // The others' share of the sum of sizes.
};

// The rows of ColumnSums::sums_.
enum SumRow : uint8_t { kSumRow, kSizesRow, kSquaresRow, kFourthsRow, kRunRows };
inline constexpr int64_t kLaneRows = kRunRows + kRunsOfLine;

class ColumnSums {
 public:
  ColumnSums(int64_t rows, int64_t columns);

  // `values` has the rows from `first` to `end`, dense.
  void add(const double* values, int64_t first, int64_t end);

  // These two come after every row is added. `sample` has a few rows, and is clobbered.
  [[nodiscard]] std::vector<LineSums> totals() const;
  [[nodiscard]] std::vector<AlikeTerms> count_alike(std::span<double> sample, double u) const;

 private:
  int64_t rows_;
  int64_t columns_;
  std::vector<double> sums_;  // A row for each kind of sum.
};

}  // namespace conform
