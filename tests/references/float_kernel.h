// A correct kernel for a random formula, in f32. It shares no code with the references.
#pragma once

#include "tests/references/random_formula.h"

namespace conform {

enum class SumOrder : uint8_t { serial, backward, pairwise, lanes, blocks };
enum class StepRounding : uint8_t { never, always, sometimes };

struct KernelStyle {
  SumOrder order;
  StepRounding rounding;  // To the precision of the formula's dtype, in the range of f32.
  bool is_fast;  // It multiplies by reciprocals, takes exp2, expands (a + b) c, and truncates as tensor cores
                 // do.
};

// Before the output's own rounding.
Matrix2 run_float_kernel(const RandomFormula& formula, const KernelStyle& style);

}  // namespace conform
