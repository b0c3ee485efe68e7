#include "harness/judge/judgement.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "reports/wording.h"

namespace conform {

void add_check(Judgement& judgement, std::string_view check) {
  if (std::ranges::count(judgement.checks, check) == 0) judgement.checks.emplace_back(check);
}

void fail(Judgement& judgement, FailureKind kind, std::string message) {
  judgement.status = Status::fail;
  judgement.kind = kind;
  judgement.message = std::move(message);
}

void add_part(Judgement& whole, const Judgement& part) {
  if (part.status != Status::pass && (part.status != Status::inconclusive || whole.status == Status::pass)) {
    whole.status = part.status;
    whole.kind = part.kind;
    whole.message = part.message;
    whole.cause = part.cause;
    whole.cause_id = part.cause_id;
    whole.cause_line = part.cause_line;
    whole.discrepancies = part.discrepancies;
  }
  for (const std::string& check : part.checks) add_check(whole, check);
  whole.remarks.insert(whole.remarks.end(), part.remarks.begin(), part.remarks.end());
  if (!part.tolerance_override.empty()) whole.tolerance_override = part.tolerance_override;
  whole.outputs_compared += part.outputs_compared;
  whole.elements_compared += part.elements_compared;
  whole.elements_unjudged += part.elements_unjudged;
  whole.budget_used = std::max(whole.budget_used, part.budget_used);
  whole.sharpness = std::max(whole.sharpness, part.sharpness);
  for (const auto stage : {&Seconds::generate, &Seconds::reference, &Seconds::backend, &Seconds::compare})
    whole.seconds.*stage += part.seconds.*stage;
}

std::string describe_accepted(const Refusal& refusal) {
  return "the backend accepted an invalid call: " + refusal.reason;
}

std::string describe_wrong_count(size_t got, size_t expected) {
  return fmt::format("the backend returned {}, but should return {}",
                     counted(static_cast<int64_t>(got), "output"), expected);
}

std::string describe_wrong_shape(std::string_view output, const TensorDesc& got, const TensorDesc& expected) {
  return fmt::format("{} is {}, but should be {}", output, to_string(got), to_string(expected));
}

}  // namespace conform
