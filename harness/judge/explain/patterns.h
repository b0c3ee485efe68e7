// What can be seen in a wrong output without knowing its operator. A pattern is measured, never guessed.
#pragma once

#include <optional>
#include <string>

#include "harness/judge/explain/comparison.h"

namespace conform {

// Its id is empty if there is nothing to say.
Explanation describe_pattern(const Failure& failure, const Comparison& comparison);

struct Pattern {
  std::string name;
  std::string what;  // Follows the operator's name: "returns all zeros".
};

// The parts of describe_pattern. All but the last need a wrong element.

// Pre-filled patterns, zeros, NaNs and other values that say more than their places do.
std::optional<Pattern> special_values(const ComparedOutput& output);
// Right values in the wrong places.
std::optional<Pattern> misplacement(const Failure& failure, const Comparison& comparison, size_t index);
// A factor or an offset between the output and the right one.
std::optional<Pattern> affine_error(const ComparedOutput& output);
// Where the positions lie, if that is no accident. `what` follows "only". Precondition: they rise.
std::optional<Pattern> region_of(const ComparedOutput& output, std::span<const uint32_t> positions);
// Errors of the size of rounding.
std::optional<Pattern> small_errors(const ComparedOutput& output);

// What an index of the axis is called: "head", or "axis-1 index".
std::string index_name(const ComparedOutput& output, size_t axis);

}  // namespace conform
