// Changes to a case that keep it well formed.
#pragma once

#include <optional>

#include "harness/suite/case.h"

namespace conform {

// Numbers the values afresh by their names, and infers their shapes. So an edit may remove inputs and nodes,
// or add an input in place of a node's output. A node gets as many outputs as its operator now makes, and
// loses a missing input that is optional or in a list. False if what is left is not a case that would load.
[[nodiscard]] bool settle(Case& problem);

// An input that had its declared `fill` keeps it, and one that was within its `range` stays there, as the
// axes that these name change. False if that cannot be. Precondition: both cases are settled.
[[nodiscard]] bool keep_declared_values(const Case& before, Case& candidate);

// Makes the same change to the candidate's earlier call wherever the two calls agreed, so that they go on
// differing only as they did. Leaves that call alone if it would not be valid. Precondition: both are
// settled.
void follow_in_earlier_call(const Case& before, Case& candidate);

// Removes the nodes and inputs that no output depends on. Call settle afterwards.
void prune(Case& problem);

// By ValueId: whether these values depend on it, or are it.
std::vector<bool> upstream_of(const Graph& graph, const std::vector<ValueId>& values);
// Those that are present.
std::vector<ValueId> inputs_of(const Node& node);

// What a shorter axis keeps: the start or the end of literal values, or the start and the very strides.
enum class Keep : uint8_t { start, end, strides };

// These keep the tensor's order in memory, its gaps and, as far as they can, its values.
void set_extent(TensorSpec& spec, size_t axis, int64_t extent, Keep keep);
// Precondition: the axis has an extent of 1.
void remove_axis(TensorSpec& spec, size_t axis);

// By axis, how far each stride exceeds the span of the axes inside it. Nothing if strides interleave.
std::optional<Shape> gaps_of(const TensorDesc& desc);
// A tensor of this shape whose axes lie in the order of those of `like`, with these gaps.
TensorDesc with_gaps(const TensorDesc& like, const Shape& shape, const Shape& gaps);

}  // namespace conform
