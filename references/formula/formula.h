// What follows from an operator's definition.
#pragma once

#include <string_view>
#include <vector>

#include "references/formula/operator.h"

namespace conform {

// Checks what can be checked without a problem: each name, function and keyword. Throws FormulaError.
// Precondition: op.callees is complete.
void check_definition(const Operator& op);

// As Operator::evaluate, but by the formula even if the operator has C++ of its own.
void evaluate_formula(const Operator& op, const Evaluation& evaluation);

// The input's `unused`, as dense bools that broadcast to its shape. Precondition: it has one, and is given.
TensorView evaluate_unused(const Operator& op, size_t input, std::span<const Operand* const> inputs,
                           const Attributes& attrs);

// The attributes, with each axis name's extent and each *name's extents. Throws as Operator::infer does.
Attributes bind_axes(const Operator& op, InputDescs inputs, const Attributes& attrs);

// For each axis of an output, the inputs' name for it, or an empty one if that is not clear.
// Precondition: the problem is valid.
std::vector<std::string_view> axis_names_from_shapes(const Operator& op, InputDescs inputs,
                                                     const Shape& output);

// The value of an expression that needs no tensor, such as an axis's extent or an end of a `range`. A tuple
// of whole numbers is a Shape. Throws InvalidProblem, OutsideContract or TooLarge.
AttrValue evaluate_constant(const Operator& op, const Expression& expression, const Attributes& names);

}  // namespace conform
