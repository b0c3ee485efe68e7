// The arithmetic references and their bounds, written as their formulas read in docs/numerics.md.
#pragma once

#include <vector>

#include "references/formula/operator.h"

namespace conform {

struct Exact {
  std::vector<double> values;
  std::vector<double> bounds;
};

// Covers finite inputs of weight_norm with one gain per slice, matmul of rank 3 under the group rule,
// attention with a full float mask or none, and int8_gemm into s32 with every vector input.
Exact plain_form(std::string_view op, const std::vector<Operand>& inputs, const Attributes& attrs);

}  // namespace conform
