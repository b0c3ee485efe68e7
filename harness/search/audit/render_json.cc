#include <array>
#include <cmath>

#include <nlohmann/json.hpp>

#include "harness/search/audit/render.h"

namespace conform {
namespace {

using SortedJson = nlohmann::json;

SortedJson variants_json(const std::vector<VariantScore>& scores, const Rerun& rerun) {
  constexpr std::array kStatuses = {"caught", "missed", "no_case", "needs_huge_tier", "unchanged"};
  SortedJson array = SortedJson::array();
  for (const VariantScore& score : scores) {
    const Variant& variant = *score.variant;
    SortedJson& json = array.emplace_back(SortedJson{{"name", variant.name},
                                                     {"op", variant.op},
                                                     {"kind", variant.kind},
                                                     {"about", variant.about},
                                                     {"reached_by", score.reached}});
    json[variant.is_fault() ? "caught_by" : "false_alarms"] = score.failed.size();
    if (variant.is_fault()) {
      json["status"] = kStatuses.at(static_cast<size_t>(score.status));
    } else {
      json["most_budget_used"] =
          std::isinf(score.worst_error_ratio) ? SortedJson("inf") : SortedJson(score.worst_error_ratio);
    }
    if (const CauseScore& causes = score.causes; causes.sampled > 0)
      json["causes"] = {{"right", variant.causes},
                        {"sampled", causes.sampled},
                        {"correct", causes.correct},
                        {"given", causes.counts}};
    if (!score.failed.empty())
      json.update({{"first_case", score.failed[0]->id}, {"rerun", rerun(*score.failed[0], variant)}});
    if (!variant.is_from_formula()) continue;
    json.update({{"file", variant.file}, {"cases", SortedJson::array()}});
    for (const Case* problem : score.failed) json["cases"].push_back(problem->id);
  }
  return array;
}

SortedJson reasons_json(const CaseReasons& cases) {
  SortedJson array = SortedJson::array();
  for (const auto& [id, reason] : cases) array.push_back({{"case", id}, {"reason", reason}});
  return array;
}

}  // namespace

std::string render_audit_json(const Audit& audit, const Rerun& rerun) {
  SortedJson json = {{"version", 1},
                     {"seed", audit.seed},
                     {"tier", tier_names()[static_cast<size_t>(audit.tier)]},
                     {"tolerance", audit.tolerance},
                     {"cases", audit.cases_run},
                     {"seconds", audit.seconds},
                     {"findings", audit.findings()},
                     {"faults", variants_json(audit.faults, rerun)},
                     {"honest", variants_json(audit.correct, rerun)},
                     {"false_alarms", SortedJson::array()},
                     {"left_out", reasons_json(audit.left_out)}};
  if (!audit.inconclusive.empty()) json["inconclusive"] = reasons_json(audit.inconclusive);
  json["causes"] = {{"faults", audit.sampled_faults},
                    {"explained", audit.explained},
                    {"explained_once", audit.explained_once},
                    {"failures", audit.causes.sampled},
                    {"correct", audit.causes.correct},
                    {"lookalikes", audit.causes.lookalikes},
                    {"wrong", SortedJson::array()}};
  for (const auto& [problem, attempt] : audit.false_alarms) {
    json["false_alarms"].push_back({{"variant", attempt->variant->name},
                                    {"case", problem->id},
                                    {"kind", name_of(attempt->failure.value_or(FailureKind::error))},
                                    {"message", attempt->message},
                                    {"rerun", rerun(*problem, *attempt->variant)}});
  }
  for (const auto& [problem, attempt] : audit.wrong_causes) {
    json["causes"]["wrong"].push_back({{"fault", attempt->variant->name},
                                       {"case", problem->id},
                                       {"cause_id", attempt->cause_id},
                                       {"cause", attempt->cause},
                                       {"rerun", rerun(*problem, *attempt->variant)}});
  }
  if (const auto& zeros = audit.zeros)
    json["zeros_pass"] = {{"vacuous", zeros->vacuous},
                          {"zero_answer", zeros->zero_answer},
                          {"empty", zeros->empty},
                          {"invalid", zeros->invalid}};
  return json.dump(1, ' ', false, SortedJson::error_handler_t::replace) + "\n";
}

}  // namespace conform
