#include "references/formula/mutations.h"

#include "references/formula/mutator.h"

namespace conform {
namespace {

std::vector<Mistake> mutate(const Operator& op, const CallDesc& call, bool is_for_audit) {
  formula::Mutator mutator(op, call, is_for_audit);
  for (const auto& [expression, whole] : mutator.expressions) {
    formula::mutate_arithmetic(*expression, whole, mutator);
    if (const formula::Call* builtin = mutator.right.call_at(*expression)) {
      formula::mutate_call(*expression, *builtin, mutator);
      formula::mutate_reduction(*expression, *builtin, mutator);
    }
  }
  formula::mutate_pairs(mutator);
  formula::mutate_names(mutator);
  if (!is_for_audit) formula::mutate_order(mutator);
  mutator.add_shared_loops();
  return std::move(mutator.found);
}

}  // namespace

std::vector<Mistake> mutations_of(const Operator& op, const CallDesc& call) {
  return mutate(op, call, false);
}
std::vector<Mistake> faults_of(const Operator& op, const CallDesc& call) { return mutate(op, call, true); }

std::vector<Branch> branches_of(const Operator& op, const CallDesc& call) {
  const formula::Mutator mutator(op, call, true);
  std::vector<Branch> branches;
  for (const auto& [expression, whole] : mutator.expressions) {
    if (expression->kind != Expression::Kind::conditional) continue;
    for (const Expression* side : {&expression->parts.front(), &expression->parts.back()}) {
      branches.push_back({"branch@" + formula::site_of(*side),
                          fmt::format("A bug in the branch `{}` of `{}` would go unnoticed{}.", side->source,
                                      expression->source, formula::line_of(op, *side)),
                          mutator.right.has(*side)});
    }
  }
  return branches;
}

}  // namespace conform
