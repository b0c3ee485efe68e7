// Holds a problem to an operator's shapes and conditions.
#pragma once

#include "references/formula/trace.h"

namespace conform::formula {

// The problem, and not the definition, is outside the contract.
struct BrokenAssumption : OutsideContract {
  using OutsideContract::OutsideContract;
};

// Adds the axis names to `names`, which holds each input and attribute. One that only absent inputs have is
// None. Throws as Operator::infer does.
Names bind_signature(const Operator& op, Names names, Trace& trace);

// Throws BrokenAssumption.
void check_dtypes(const Operator& op, InputDescs inputs);

// Those that the expression reads.
std::vector<std::string> names_in(const Expression& expression);
// Those that the inputs' shapes bring in, in order.
std::vector<std::string> axis_names_of(const Operator& op);

}  // namespace conform::formula
