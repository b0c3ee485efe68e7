// Mistakes in the order of a formula's steps.
#include <algorithm>

#include "references/formula/mutator.h"

namespace conform::formula {
namespace {

// A step is moved past at most so many others.
constexpr size_t kFurthestMove = 3;

const Expression& taken_branch(const Expression& whole, const Record& record) {
  const Expression* at = &whole;
  while (at->kind == Expression::Kind::conditional)
    at = record.has(at->parts.front()) ? &at->parts.front() : &at->parts.back();
  return *at;
}

bool reads_name(const Expression& at, const std::string& name) {
  return (at.kind == Expression::Kind::name && at.text == name) ||
         std::ranges::any_of(at.parts, [&](const Expression& part) { return reads_name(part, name); });
}

// The right side of `y = f(y)`, if it changes y's values on this problem.
const Expression* update_in(const Statement& statement, const Record& record) {
  if (!statement.target || statement.target->kind != Expression::Kind::name || !record.has(statement.value))
    return nullptr;
  const Expression& step = taken_branch(statement.value, record);
  const Call* call = record.call_at(step);
  const bool is_idle =
      step.kind == Expression::Kind::name || (call != nullptr && is_one_of(*call, {"reshape"}));
  return !is_idle && is_float_tensor(record[step]) && reads_name(step, statement.target->text) ? &step
                                                                                               : nullptr;
}

void delay_update(size_t first, Mutator& mutator) {
  const std::vector<Statement>& formula = mutator.op.formula;
  const Expression* delayed = update_in(formula[first], mutator.right);
  size_t passed = 0;
  for (size_t i = first + 1; delayed != nullptr && i < formula.size() && passed < kFurthestMove; ++i) {
    const Expression* step = update_in(formula[i], mutator.right);
    if (step == nullptr || formula[i].target->text != formula[first].target->text) continue;
    ++passed;
    mutator.add_delayed(
        *delayed,
        {"order", "",
         fmt::format("computes `{}` after `{}` instead of before", delayed->source, step->source)},
        first, i);
  }
}

// The step that made a float tensor, seen through names and casts. Null if it is not known.
const Expression* step_behind(const Expression& at, const Record& record) {
  if (!record.has(at) || !is_float_tensor(record[at])) return nullptr;
  const Expression& origin = record.origin_of(at);
  const Call* call = record.call_at(origin);
  return call != nullptr && is_one_of(*call, {"cast"}) ? step_behind(operand_of(origin), record) : &origin;
}

// Of `y * s + b`, for each such s, and for the last few together.
void scale_addend(const Expression& sum, Mutator& mutator) {
  const auto add = [&](const std::vector<const Expression*>& factors, const std::string& names) {
    mutator.add(sum,
                {"order", "",
                 fmt::format("multiplies `{}` by {} too, as when it is added before scaling",
                             sum.parts[1].source, names)},
                [&sum, factors](const Record& record) {
                  Value addend = record[sum.parts[1]];
                  for (const Expression* factor : factors)
                    addend = apply_binary("*", addend, record[*factor]);
                  return apply_binary("+", record[sum.parts[0]], addend);
                });
  };
  std::vector<const Expression*> factors;
  std::string names;
  for (const Expression* product = step_behind(sum.parts[0], mutator.right);
       product != nullptr && is_binary(*product, "*") && factors.size() < kFurthestMove;
       product = step_behind(product->parts[0], mutator.right)) {
    const std::string name = fmt::format("`{}`", product->parts[1].source);
    names += (factors.empty() ? "" : " and ") + name;
    factors.push_back(&product->parts[1]);
    add({factors.back()}, name);
    if (factors.size() > 1) add(factors, names);
  }
}

// Of `(y + b) * s`.
void leave_addend_unscaled(const Expression& product, Mutator& mutator) {
  const Expression* sum = step_behind(product.parts[0], mutator.right);
  if (sum == nullptr || !is_binary(*sum, "+")) return;
  mutator.add(product,
              {"order", "",
               fmt::format("adds `{}` after multiplying by `{}` instead of before", sum->parts[1].source,
                           product.parts[1].source)},
              [&product, sum](const Record& record) {
                return apply_binary("+", apply_binary("*", record[sum->parts[0]], record[product.parts[1]]),
                                    record[sum->parts[1]]);
              });
}

}  // namespace

void mutate_order(Mutator& mutator) {
  for (size_t i = 0; i < mutator.op.formula.size(); ++i) delay_update(i, mutator);
  for (const auto& [at, whole] : mutator.expressions) {
    if (is_binary(*at, "+")) scale_addend(*at, mutator);
    if (is_binary(*at, "*")) leave_addend_unscaled(*at, mutator);
  }
}

}  // namespace conform::formula
