// What can be seen in a wrong output without knowing its operator. A pattern is measured, never guessed.
#pragma once

#include <optional>
#include <string>

#include "harness/judge/explain/comparison.h"

namespace conform {

// Its id is empty if there is nothing to say.
Explanation describe_pattern(const Failure& failure, const Comparison& comparison);

// A sentence on where the first wrong output is wrong, or else an empty string.
std::string describe_region(const Comparison& comparison);

// The operator's name, or "The graph".
std::string subject_of(const Failure& failure);

struct Pattern {
  std::string name;
  std::string what;  // Follows the operator's name: "returns all zeros".
};

// The parts of describe_pattern. All but the last need a wrong element.

// Pre-filled patterns, zeros, NaNs and other values that say more than their places do.
std::optional<Pattern> special_values(const ComparedOutput& output);
// Right values in the wrong places.
std::optional<Pattern> misplacement(const Failure& failure, const Comparison& comparison, size_t index);
// Wrong elements that are those of an input, in the same places.
std::optional<Pattern> unchanged_input(const Problem& problem, const ComparedOutput& output);
// A factor or an offset between the output and the right one.
std::optional<Pattern> affine_error(const ComparedOutput& output);
// Where the positions lie, if that is no accident. `what` follows "only". Precondition: they rise.
std::optional<Pattern> region_of(const ComparedOutput& output, std::span<const uint32_t> positions);
// Errors of the size of rounding.
std::optional<Pattern> small_errors(const ComparedOutput& output);

// Whether each output that is wrong has those.
bool has_small_errors(const Comparison& comparison);

// A sentence on the values of an elementwise input at which the output is wrong, or else an empty string.
std::string describe_input_range(const Problem& problem, const Comparison& comparison);

// What an index of the axis is called: "head", or "axis-1 index".
std::string index_name(const ComparedOutput& output, size_t axis);

}  // namespace conform
