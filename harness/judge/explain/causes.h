// The searches for a cause, from the surest to the least sure. Each throws Interrupted.
#pragma once

#include <span>
#include <vector>

#include "harness/judge/explain/hypotheses.h"

namespace conform {

inline constexpr size_t kMostNamed = 3;

// The hypotheses that give every element.
struct Candidates {
  using Chosen = std::vector<const Hypothesis*>;

  Chosen fits;
  Chosen rivals;  // They fit too, with less evidence.
  Chosen hints;
  Chosen untested;  // The first that reads bad indices, which cannot be ruled out.
  Chosen partial;   // These do not give every element, but may give the wrong ones.
  bool is_sure = false;
  bool is_cut_short = false;  // Time ran out.
};

// The results refer to `hypotheses`.
Candidates find_candidates(std::span<const Hypothesis> hypotheses, const Problem& problem,
                           const Comparison& comparison, const Deadline& deadline);

// It has no id unless a mistake gives every element within its error bound, and enough of them to rule out
// chance. It may still have a sentence, to follow a pattern's.
Explanation name_cause(const Candidates& found, const Problem& problem, const Comparison& comparison,
                       const Deadline& deadline);

// Mistakes that give the wrong elements, whatever they make of the others. Empty if there is none.
Explanation name_partial_cause(const Failure& failure, std::span<const Hypothesis> hypotheses,
                               const Candidates& found, const Comparison& comparison,
                               const Deadline& deadline);

// A sentence on the input elements that the wrong outputs come from, if they stand out. Else it is empty.
// Their values are not looked at if the wrong outputs hold a pre-filled pattern.
std::string describe_dependence(const Problem& problem, const Comparison& comparison, bool holds_poison,
                                const Deadline& deadline);

// A sentence if the wrong rows are sums with a wrong factor for some tiles of terms. Else it is empty.
std::string describe_tile_factors(const Problem& problem, const Comparison& comparison,
                                  const Deadline& deadline);

}  // namespace conform
