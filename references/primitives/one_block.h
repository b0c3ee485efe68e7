// Computes one block of a plan.
#pragma once

#include <unordered_map>

#include "references/primitives/block_plan.h"
#include "references/primitives/fused_steps.h"

namespace conform::primitive {

// The steps that the plan takes whole.
using Wholes = std::unordered_map<const Step*, Operand>;

Operand compute_block(const BlockPlan& plan, const Box& box, const Wholes& wholes);
// The same in f64, without holding it all where that can be avoided.
void stream_block(const BlockPlan& plan, const Box& box, const Wholes& wholes, const ReceiveRun& receive);

// `held` is the box that the operand has, and `part` lies within it.
Operand part_of(const Operand& operand, const Box& held, Box part);
Operand no_elements(DType dtype, const Shape& shape);

}  // namespace conform::primitive
