// Computes one block of a plan.
#pragma once

#include <unordered_map>

#include "references/primitives/block_plan.h"

namespace conform::primitive {

// The steps that the plan takes whole.
using Wholes = std::unordered_map<const Step*, Operand>;

Operand compute_block(const BlockPlan& plan, const Box& box, const Wholes& wholes);

// `held` is the box that the operand has, and `part` lies within it.
Operand part_of(const Operand& operand, const Box& held, Box part);
Operand no_elements(DType dtype, const Shape& shape);

}  // namespace conform::primitive
