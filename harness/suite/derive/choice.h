// A value for each of an operator's variables, and the problem that they make.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "harness/suite/case.h"
#include "harness/suite/derive/fills.h"
#include "harness/suite/derive/variables.h"

namespace conform {

inline constexpr uint32_t kDropsAxes = 1 << 8;

struct InputChoice {
  const NamedFill* fill = kPlainFills.data();
  // Bit i: the axis that is i from the last has an extent of 1, if a # lets it. With kDropsAxes, a leading
  // *#name then loses its leading ones.
  uint32_t broadcast = 0;
};

struct Choice {
  // From that entry of the operator's `examples`, if it has any.
  Choice(std::shared_ptr<const Variables> variables, DType dtype, size_t example = 0);

  std::shared_ptr<const Variables> variables;
  DType dtype;
  size_t example;
  Attributes names;                 // By Variable::name.
  std::vector<InputChoice> inputs;  // In signature order.
  bool is_finite = true;            // Whether its outputs must be: some formulas make infinities on purpose.

  [[nodiscard]] const Operator& op() const { return variables->op; }
  [[nodiscard]] bool has(const InputSpec& input) const;
  [[nodiscard]] Choice with(const std::string& name, AttrValue value) const;
};

// Whether its dtype is the case's, or can be.
bool follows_case_dtype(const InputSpec& input);

// Whether the input is there, holds integers under this choice, and leaves their values open.
bool is_free_integer(const Choice& choice, size_t index);

// The shape that the input's pattern has under these names. Throws as evaluate_constant does.
Shape shape_under(const Operator& op, const InputSpec& input, const Attributes& names,
                  uint32_t broadcast = 0);

// Contiguous, with no id, and perhaps invalid. Throws InputError, with the reason alone, if it could not be a
// case.
Case problem_of(const Choice& choice);
std::optional<Case> try_problem_of(const Choice& choice);

// A problem that the shapes and conditions admit, and that the formula cannot compute.
struct FormulaFailure {
  std::string problem;
  std::string reason;       // With its place in the formula.
  bool is_mistake = false;  // It is a FormulaError.
  bool is_empty = false;    // Some input has no elements.
};

// Nothing for a stock operator, whose formula is part of its contract.
std::optional<FormulaFailure> formula_failure_of(const Choice& choice);
std::string describe(const Operator& op, const FormulaFailure& failure);

// Infers again after a change to the inputs or the operator of a case. False if it is no longer a case.
[[nodiscard]] bool infer_again(Case& problem);

// The attributes and axes of a node of the case. Nothing if its inputs do not fit their patterns.
std::optional<Attributes> names_at(const Case& problem, const Node& node);

// How many of these are false. One that needs more than names, such as an input's rank, is not counted.
int count_broken(const Choice& choice, const std::vector<Condition>& conditions);

}  // namespace conform
