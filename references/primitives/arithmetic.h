// Element by element, with NumPy's broadcasting. Whole numbers are worked in 64 bits.
#pragma once

#include <string_view>
#include <vector>

#include "references/primitives/step.h"

namespace conform::primitive {

Tensor add(const Tensor& a, const Tensor& b);
Tensor subtract(const Tensor& a, const Tensor& b);
Tensor multiply(const Tensor& a, const Tensor& b);
Tensor divide(const Tensor& a, const Tensor& b);
Tensor negative(const Tensor& x);
Tensor absolute(const Tensor& x);
Tensor maximum(const Tensor& a, const Tensor& b);
Tensor minimum(const Tensor& a, const Tensor& b);

// `symbol` is one of < <= > >= == !=
Tensor compare(std::string_view symbol, const Tensor& a, const Tensor& b);
// `symbol` is one of // % & | ^ << >>, with Python's meaning. Only the first two take floats.
Tensor whole_number_operation(std::string_view symbol, const Tensor& a, const Tensor& b);
// The same on two numbers. It wraps, and a division by zero gives 0, as in NumPy.
int64_t whole_number_operation(std::string_view symbol, int64_t a, int64_t b);

// The dtype of arithmetic on them: a float's, or s32 or s64.
DType arithmetic_dtype(std::span<const Tensor> operands);
// For a step whose result is a float even if its operands are not.
DType float_dtype(std::span<const Tensor> operands);
// Marks a step as one that computes, so that a kernel may round its result if that is a float.
void mark_computed(Step& step);

}  // namespace conform::primitive
