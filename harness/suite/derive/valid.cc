#include "harness/suite/derive/valid.h"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/suite/case_inputs.h"
#include "harness/suite/derive/changes.h"
#include "harness/suite/inputs/random.h"
#include "harness/suite/own_operators.h"
#include "harness/system/errors.h"
#include "references/formula/call.h"

namespace conform {
namespace {

constexpr size_t kMostVariables = 64;
constexpr int64_t kMostWork = 400'000;
// A transposed convolution with a large window has few elements for its work.
constexpr int64_t kProductsPerElement = 256;
constexpr int kMostRepairs = 24;
constexpr int kMostPairs = 400;
constexpr int kUnusable = 100;
constexpr double kKeptDistance = 8;

// What the formula does between a valid problem's inputs and its outputs.
struct Steps {
  Steps(const Case& problem, const Node& node, int64_t products_per_element = kProductsPerElement) {
    formula::TracedCall call(*node.op, input_descs(node, problem.inference.values), node.attrs);
    std::vector<formula::Tensor> steps = call.outputs();
    std::set<formula::Tensor> seen;
    for (size_t i = 0; i < steps.size(); ++i) {
      const formula::Tensor step = steps[i];
      const int64_t each = std::max<int64_t>(step->products / products_per_element, 1);
      most_elements = std::max(most_elements, std::min(step->count(), INT64_MAX / each) * each);
      only_move = only_move && (step->keeps_bits || !is_float(step->dtype));
      // Case ids follow from the work, so it leaves out the further operands that a product keeps for its
      // bound.
      for (const formula::Tensor& operand :
           std::span(step->operands).first(step->is_matmul ? 2 : step->operands.size())) {
        only_move = only_move && (step->keeps_bits || !is_float(operand->dtype));
        if (seen.insert(operand).second) steps.push_back(operand);
      }
    }
  }

  int64_t most_elements = 0;
  bool only_move = true;  // They compute nothing but indices and conditions, and those from no float.
};

bool may_hold_any_bits(const Case& problem) {
  const auto is_moved = [&](ValueId output) { return problem.inference.values[output].is_moved; };
  const auto only_moves = [&](const Node& node) { return Steps(problem, node).only_move; };
  return std::ranges::all_of(problem.graph.outputs, is_moved) &&
         std::ranges::all_of(problem.graph.nodes, only_moves);
}

// 0 for a valid problem. Else broken conditions count most, then any other refusal, then each doubling of
// the work past the limit.
int penalty_of(const Choice& choice) {
  const int broken =
      count_broken(choice, choice.op().requirements) + count_broken(choice, choice.op().assumptions);
  if (broken > 0) return (1 + broken) * kUnusable;
  const std::optional<Case> problem = try_problem_of(choice);
  if (!problem || problem->inference.refusal) return kUnusable;
  return static_cast<int>(
      std::bit_width(static_cast<uint64_t>(work_of(*problem, kProductsPerElement) / kMostWork)));
}

// Of a number or a list of extents. 0 for anything else.
double product_of(const AttrValue& value) {
  if (const auto* number = std::get_if<int64_t>(&value)) return static_cast<double>(*number);
  const auto* list = std::get_if<Shape>(&value);
  if (list == nullptr) return 0;
  double product = 1;
  for (const int64_t extent : *list) product *= static_cast<double>(extent);
  return product;
}

// A change, or failing that two, after which the penalty is lower.
bool repair(Choice& choice, int& penalty, const std::string& kept) {
  std::vector<ChoiceChange> changes = changes_from(choice, false);
  const auto does_not_halve = [&](const ChoiceChange& change) {
    const double now = product_of(choice.names.at(change.variable->name));
    return now <= 1 || 2 * product_of(change.value) > now;
  };
  if (penalty < kUnusable) std::erase_if(changes, does_not_halve);
  std::ranges::stable_sort(changes, {}, [&](const ChoiceChange& change) {
    // An attribute of 1 satisfies most conditions, and tests the least.
    const bool is_attribute = change.variable->kind == Variable::Kind::attribute;
    return change.distance * (change.variable->name == kept ? kKeptDistance
                              : is_attribute                ? kKeptDistance / 2
                                                            : 1);
  });
  const auto take = [&](Choice changed) {
    const int lower = penalty_of(changed);
    if (lower >= penalty) return false;
    choice = std::move(changed);
    penalty = lower;
    return true;
  };
  for (const ChoiceChange& change : changes) {
    if (take(choice.with(change.variable->name, change.value))) return true;
  }
  for (uint64_t pair = 0; pair < kMostPairs && !changes.empty(); ++pair) {
    const ChoiceChange& first = changes[mix_bits(2 * pair + 1) % changes.size()];
    const ChoiceChange& second = changes[mix_bits(2 * pair + 2) % changes.size()];
    if (take(choice.with(first.variable->name, first.value).with(second.variable->name, second.value)))
      return true;
  }
  return false;
}

bool is_conclusive_choice(const Choice& choice) {
  return is_conclusive(problem_of(choice), choice.is_finite);
}

// Any bits, if it only moves them. Else the first of the plain fills that will do for all inputs, and then
// the very first for each that can take it.
bool choose_fills(Choice& choice) {
  Choice moved = choice;
  for (InputChoice& input : moved.inputs) input.fill = &kBitsFill;
  if (may_hold_any_bits(problem_of(moved)) && is_conclusive_choice(moved)) {
    choice = std::move(moved);
    return true;
  }
  for (const NamedFill& fill : kPlainFills) {
    Choice filled = choice;
    for (InputChoice& input : filled.inputs) input.fill = &fill;
    if (!is_conclusive_choice(filled)) continue;
    for (InputChoice& input : filled.inputs) {
      input.fill = kPlainFills.data();
      if (input.fill != &fill && !is_conclusive_choice(filled)) input.fill = &fill;
    }
    choice = std::move(filled);
    return true;
  }
  return false;
}

[[noreturn]] void fail_without_problems(const Choice& first) {
  std::string reason;
  try {
    reason = problem_of(first).inference.refusal.value_or(Refusal{0, "it is too large"}).reason;
  } catch (const InputError& error) {
    reason = error.what();
  }
  std::vector<std::string> values;
  for (const auto& [name, value] : first.names.values) {
    if (name == "..." || is_name(name)) values.push_back(fmt::format("{}={}", name, to_string(value)));
  }
  location_of(first.op())
      .fail(fmt::format("conform finds no valid call of {}, so fix its definition, or give it `examples`. It "
                        "first tried {}: {}",
                        first.op().name, fmt::join(values, ", "), reason));
}

void check_optional_inputs(const Choice& plain) {
  for (const Variable& variable : plain.variables->all) {
    if (variable.kind != Variable::Kind::presence) continue;
    const std::optional<FormulaFailure> failure = formula_failure_of(plain.with(variable.name, false));
    if (failure && failure->is_mistake) location_of(plain.op()).fail(describe(plain.op(), *failure));
  }
}

}  // namespace

int64_t work_of(const Case& problem, int64_t products_per_element) {
  int64_t work = 0;
  for (const OutputDesc& value : problem.inference.values) work += value.desc.count();
  for (const Node& node : problem.graph.nodes)
    work = std::max(work, Steps(problem, node, products_per_element).most_elements);
  return work;
}

std::optional<Choice> nearest_valid(Choice choice, const std::string& kept,
                                    std::optional<FormulaFailure>* failure) {
  int penalty = penalty_of(choice);
  for (int repairs = 0; penalty > 0; ++repairs) {
    if (failure != nullptr && !*failure && penalty == kUnusable) *failure = formula_failure_of(choice);
    if (repairs == kMostRepairs || !repair(choice, penalty, kept)) return std::nullopt;
  }
  return choice;
}

bool is_conclusive(const Case& problem, bool is_finite, uint64_t seed, const ToleranceTable& tolerances) {
  return conclusiveness_of(problem, is_finite, seed, tolerances) == Conclusive::yes;
}

Conclusive conclusiveness_of(const Case& problem, bool is_finite, uint64_t seed,
                             const ToleranceTable& tolerances) {
  const auto has_bits = [](const TensorSpec& input) { return input.fill.kind == Fill::Kind::bits; };
  if (std::ranges::any_of(problem.inputs, has_bits)) {
    const auto declares_bits = [](const InputSpec& input) { return input.fill == "bits"; };
    if (!may_hold_any_bits(problem) && std::ranges::none_of(problem.graph.nodes[0].op->inputs, declares_bits))
      return Conclusive::not_finite;
    is_finite = false;
  }
  const Assessment verdict = assess(problem_of(problem, seed, tolerances));
  if (is_finite && !verdict.is_finite) return Conclusive::not_finite;
  return verdict.inconclusive ? Conclusive::inconclusive : Conclusive::yes;
}

std::vector<Choice> plain_choices(const Operator& op, std::optional<FormulaFailure>* failure) {
  const auto variables = std::make_shared<const Variables>(op);
  if (variables->all.size() + op.inputs.size() > kMostVariables) {
    location_of(op).fail(fmt::format(
        "{} is past the limit of {} inputs, axes and attributes for deriving cases; write cases for it",
        op.name, kMostVariables));
  }
  std::vector<Choice> choices;
  std::optional<FormulaFailure> rejected;
  constexpr std::array kDTypes = {DType::f32, DType::f16, DType::bf16};
  const size_t dtypes = std::ranges::any_of(op.inputs, follows_case_dtype) ? kDTypes.size() : 1;
  for (size_t i = 0; i < dtypes * std::max<size_t>(op.examples.size(), 1); ++i) {
    std::optional<Choice> choice =
        nearest_valid({variables, kDTypes.at(i % dtypes), i / dtypes}, "", &rejected);
    const auto has_shape = [](const InputSpec& input) { return input.shape.has_value(); };
    if (rejected && (rejected->is_mistake || std::ranges::all_of(op.inputs, has_shape)))
      location_of(op).fail(describe(op, *rejected));
    if (!choice) continue;
    check_optional_inputs(*choice);
    if (!choose_fills(*choice)) {
      choice->is_finite = false;
      choose_fills(*choice);
    }
    choices.push_back(std::move(*choice));
  }
  if (choices.empty()) fail_without_problems({variables, DType::f32});
  if (failure != nullptr) *failure = rejected;
  return choices;
}

}  // namespace conform
