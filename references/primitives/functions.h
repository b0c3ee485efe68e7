// The usual functions of one element.
#pragma once

#include <string_view>
#include <vector>

#include "references/primitives/step.h"

namespace conform::primitive {

std::vector<std::string_view> function_names();

// Precondition of these two: the name is one of those.
Tensor apply_function(std::string_view name, const Tensor& x);
double apply_function(std::string_view name, double x);

Tensor power(const Tensor& x, double exponent);
Tensor power(const Tensor& x, const Tensor& exponent);

}  // namespace conform::primitive
