// How far a line of terms is from independent draws. docs/numerics.md has the measures.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>

#include "references/primitives/simd/line_sums.h"

namespace conform {

// The first four members are shares from 0 to 1.
struct Pattern {
  double repeats = 0;  // The chance that two terms round alike when they are added.
  double order = 0;    // Of the sum of squares, the part that position explains, as in sorted terms.
  double mean = 0;     // The part that the mean explains.
  double lost = 0;     // Of the sum of sizes, the part in terms too small to change a partial sum.
  double rms = 0;
  double spread = 0;    // The deviation of the squares, over their mean. Infinite if that is not known.
  double sparsity = 0;  // One less the mean size over the rms.
};

// `u` is the accumulator's unit roundoff. What is not finite counts as zero.
Pattern pattern_of(std::span<const double> terms, double u);
Pattern pattern_of(std::span<const double> terms, const LineSums& sums, double u);

using ReadTerms = std::function<void(std::span<const int64_t> positions, double* terms)>;
// Only its `repeats` and `lost`, from a few of n terms whose sizes add up to `absolute`.
Pattern sampled_pattern(int64_t n, double absolute, double u, const ReadTerms& read);

// Returns those rows of a matrix, dense.
using ReadRows = std::function<const double*(int64_t first, int64_t count)>;
// As pattern_of gives for each column, but several at once. Returns those that it leaves to pattern_of, whose
// terms are not finite or not of ordinary sizes. Precondition: there are 2 rows or more.
[[nodiscard]] std::vector<size_t> patterns_of_columns(int64_t rows, const ReadRows& read, double u,
                                                      std::span<Pattern> patterns);

// Of the products of two lines' elements.
inline Pattern pattern_of_products(const Pattern& a, const Pattern& b) {
  return {std::min(a.repeats, b.repeats), a.order * b.order + a.order * b.mean + a.mean * b.order,
          a.mean * b.mean, std::min(a.lost + b.lost, 1.0)};
}
// A pattern that covers both, but for its rms.
Pattern worse_of(const Pattern& a, const Pattern& b);

}  // namespace conform
