// One query's probabilities, and how far rounding can move each of them.
#pragma once

#include <cstdint>
#include <span>

#include "references/primitives/sum_error.h"

namespace conform {

// One entry per key that the causal rule leaves. The first three are ProductSums' of q and k.
struct ScoreRow {
  std::span<const double> product;
  const double* absolute;
  const double* squares;
  const double* mask;  // To be added; -inf hides a key.
  const Pattern* of_keys;
  Pattern of_query;
  bool is_random;  // Otherwise a score may be far larger than the rss of its terms.
};

// Outputs, with as many entries as the ScoreRow. In the terms of docs/numerics.md:
struct KeyWeights {
  double* probability;  // p
  double* accumulated;  // a(d)
  double* worst;        // a(2h |scale| sum|q k|)
  double* likely;       // a(h |scale| rss(q k))
};

enum class RowKind : uint8_t {
  weighted,
  empty,         // Nothing to attend to.
  not_a_number,  // An attended score is NaN.
  undefined,     // Correct kernels disagree, as when a hidden key is NaN or a score overflows.
};

// The weights are meaningful only if the result is `weighted`, and are otherwise zero.
RowKind weigh_keys(const ScoreRow& row, double scale, const SumError& product_error,
                   const Precision& precision, const KeyWeights& out);

}  // namespace conform
