#include "harness/suite/load/varied_cases.h"

#include <algorithm>

#include "harness/suite/exclusions.h"
#include "harness/suite/vary/variations.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

std::vector<Case> cases_of(const VariedEntry& entry, const Selection& selection) {
  const TypicalCall& call = entry.call;
  std::vector<Case> cases;
  for (size_t point = 0; point < call.points.size(); ++point) {
    if (std::optional<Case> typical = call.case_of(call.typical(point))) cases.push_back(std::move(*typical));
  }
  const Selection by_operator{.ops = selection.ops, .tier = selection.tier};
  const auto may_stay = [&](const Case& problem) { return is_selected(by_operator, problem); };
  if (!may_select_variations(selection, call.name) || std::ranges::none_of(cases, may_stay)) return cases;
  cases = variations_of(call);
  if (entry.inconclusive) {
    std::erase_if(cases, [&](const Case& problem) { return entry.inconclusive->contains(problem.id); });
  } else {
    remove_inconclusive(cases, selection, /*is_finite=*/false);
  }
  return cases;
}

}  // namespace

InconclusiveIds read_inconclusive(const Field& document) {
  const std::optional<Field> list = document.find("inconclusive");
  if (!list) return nullptr;
  auto ids = std::make_shared<std::set<std::string>>();
  for (const Field& id : list->one_or_more()) ids->insert(id.text());
  return ids;
}

void note_unmade_variations(const std::vector<Case>& cases, const Selection& selection,
                            Exclusions& excluded) {
  if (cases.empty() || std::ranges::any_of(cases, is_variation)) return;
  Case variation = cases.front();
  variation.tier = std::max(variation.tier, Tier::full);
  variation.tags.emplace_back(kVariedTag);
  const std::string_view reason = reason_to_exclude(selection, variation);
  if (reason.empty()) return;
  excluded.add_varied_call(variation.op_name(), reason, variation.tier);
  excluded.add_name(variation.name);
}

std::vector<Case> varied_cases(const std::vector<VariedEntry>& entries, const Selection& selection,
                               Exclusions& excluded) {
  std::vector<std::vector<Case>> parts(entries.size());
  parallel_chunks(std::ssize(entries), 1, [&](int64_t i, int64_t /*count*/) {
    parts[static_cast<size_t>(i)] = cases_of(entries[static_cast<size_t>(i)], selection);
  });
  std::vector<Case> cases;
  for (std::vector<Case>& part : parts) {
    note_unmade_variations(part, selection, excluded);
    std::ranges::move(part, std::back_inserter(cases));
  }
  return cases;
}

}  // namespace conform
