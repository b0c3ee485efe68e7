#include "harness/search/audit/score.h"

#include <algorithm>

#include "reports/wording.h"

namespace conform {
namespace {

FaultStatus status_of(const VariantScore& fault, Tier tier) {
  if (!fault.failed.empty()) return FaultStatus::caught;
  if (fault.variant->role == Role::mutation && fault.reached == 0 && fault.operator_cases > 0)
    return FaultStatus::unchanged;
  if (fault.variant->role == Role::huge_fault && tier != Tier::huge) return FaultStatus::needs_huge_tier;
  return fault.operator_cases > 0 ? FaultStatus::missed : FaultStatus::no_case;
}

void note_zeros(const Case& problem, const CaseAttempts& tried, ZeroPasses& zeros) {
  const auto is_empty = [&](ValueId output) { return problem.inference.values[output].desc.count() == 0; };
  const auto zeros_pass = [](const Attempt& attempt) {
    return attempt.variant->role == Role::zeros && !attempt.failure;
  };
  if (problem.inference.refusal) {
    zeros.invalid.push_back(problem.id);
  } else if (std::ranges::all_of(problem.graph.outputs, is_empty)) {
    zeros.empty.push_back(problem.id);
  } else if (tried.plain_is_zeros && !tried.plain.failure) {
    zeros.zero_answer.push_back(problem.id);
  } else if (std::ranges::any_of(tried.attempts, zeros_pass)) {
    zeros.vacuous.push_back(problem.id);
  }
}

// In a graph, "OPERATOR/strides:k" is "graph/strides".
bool names_any(const Attempt& attempt, const std::vector<std::string>& ids) {
  const auto names = [given = "|" + attempt.cause_id + "|"](const std::string& id) {
    return given.find("|" + id + "|") != std::string::npos;
  };
  return std::ranges::any_of(ids, [&](const std::string& id) {
    return names(id) || names("graph" + id.substr(0, id.find(':')).substr(id.find('/')));
  });
}

void add_cause(const Attempt& attempt, CauseScore& score) {
  ++score.sampled;
  if (!attempt.cause_id.empty()) ++score.counts[attempt.cause_id];
  if (names_any(attempt, attempt.variant->causes)) {
    ++score.correct;
  } else if (names_any(attempt, attempt.variant->lookalikes)) {
    ++score.lookalikes;
  }
}

// A pattern is measured, so it is never wrong. One that does not point to the fault only earns nothing.
bool has_wrong_cause(const Attempt& attempt) {
  return !attempt.cause_id.empty() && !attempt.cause_id.starts_with("pattern/") &&
         !names_any(attempt, attempt.variant->causes) && !names_any(attempt, attempt.variant->lookalikes);
}

void add_attempt(const Case& problem, const Attempt& attempt, const Attempt& plain, VariantScore& score,
                 Audit& audit) {
  score.variant = attempt.variant;
  ++score.reached;
  score.worst_error_ratio = std::max(score.worst_error_ratio, attempt.budget_used.value_or(0));
  if (!attempt.failure || (attempt.variant->is_fault() && !catches(attempt, plain))) return;
  score.failed.push_back(&problem);
  if (attempt.variant->role == Role::correct) audit.false_alarms.push_back({&problem, &attempt});
  if (!attempt.is_sampled) return;
  add_cause(attempt, score.causes);
  add_cause(attempt, audit.causes);
  if (has_wrong_cause(attempt)) audit.wrong_causes.push_back({&problem, &attempt});
}

}  // namespace

int64_t Audit::count(FaultStatus status) const {
  return std::ranges::count(faults, status, &VariantScore::status);
}

std::vector<std::string> Audit::findings() const {
  std::vector<std::string> found;
  const auto add = [&](int64_t number, std::string_view noun, std::string_view rest) {
    if (number > 0) found.push_back(counted(number, noun).append(rest));
  };
  add(count(FaultStatus::missed), "fault", " missed");
  add(count(FaultStatus::no_case), "fault", " whose operator has no case");
  add(std::ssize(false_alarms), "false alarm", "");
  add(zeros ? std::ssize(zeros->vacuous) : 0, "case", " that an all-zero output would pass");
  if (found.empty() && (cases_run == 0 || (!faults.empty() && count(FaultStatus::caught) == 0)))
    found.emplace_back("nothing was tried");
  if (found.empty() && faults.empty() && std::ssize(inconclusive) == cases_run)
    found.emplace_back("every case is inconclusive");
  return found;
}

Audit score_audit(const std::vector<Case>& cases, const std::vector<CaseAttempts>& tried,
                  std::span<const Variant> variants, Tier tier) {
  Audit audit{.tier = tier};
  if (std::ranges::count(variants, Role::zeros, &Variant::role) > 0) audit.zeros.emplace();
  std::map<const Variant*, VariantScore> scores = {{&kPlainVariant, {&kPlainVariant}}};
  for (const Variant& variant : variants) scores[&variant] = {&variant};
  for (size_t i = 0; i < cases.size(); ++i) {
    if (!tried[i].left_out.empty()) {
      audit.left_out.emplace_back(cases[i].id, tried[i].left_out);
      continue;
    }
    if (audit.zeros) note_zeros(cases[i], tried[i], *audit.zeros);
    if (tried[i].plain.variant == nullptr) continue;
    ++audit.cases_run;
    if (!tried[i].inconclusive.empty()) audit.inconclusive.emplace_back(cases[i].id, tried[i].inconclusive);
    for (auto& [variant, score] : scores) score.operator_cases += has_operator(cases[i], *variant) ? 1 : 0;
    add_attempt(cases[i], tried[i].plain, tried[i].plain, scores[tried[i].plain.variant], audit);
    for (const Attempt& attempt : tried[i].attempts)
      add_attempt(cases[i], attempt, tried[i].plain, scores[attempt.variant], audit);
  }
  for (const Variant* baseline : {&kPlainVariant, &kExactVariant}) {
    if (scores.contains(baseline)) audit.correct.push_back(scores[baseline]);
  }
  for (const Variant& variant : variants) {
    if (variant.role == Role::zeros) continue;
    VariantScore& score = (variant.is_fault() ? audit.faults : audit.correct).emplace_back(scores[&variant]);
    score.status = status_of(score, tier);
    audit.sampled_faults += score.causes.sampled > 0 ? 1 : 0;
    audit.explained += score.causes.sampled > 0 && 2 * score.causes.correct >= score.causes.sampled ? 1 : 0;
    audit.explained_once += score.causes.correct > 0 ? 1 : 0;
  }
  return audit;
}

}  // namespace conform
