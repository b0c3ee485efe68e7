#include "harness/gate/baseline/matcher.h"

#include <algorithm>
#include <functional>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace conform {
namespace {

bool has_its_tag(const KnownFailure& entry, const Result& result) {
  return entry.tags.empty() || std::ranges::find_first_of(entry.tags, result.tags) != entry.tags.end();
}

}  // namespace

bool applies_to(const KnownFailure& entry, const std::string& backend) {
  return entry.backends.empty() || std::ranges::any_of(entry.backends, [&](const std::string& pattern) {
           return glob_matches(pattern, backend);
         });
}

bool accepts(const KnownFailure& entry, FailureKind kind) {
  return entry.kinds.empty() ? !entry.inconclusive : std::ranges::count(entry.kinds, kind) > 0;
}

bool expects_failure(const KnownFailure& entry) { return !entry.kinds.empty() || !entry.inconclusive; }

std::vector<std::string> kind_names(const KnownFailure& entry) {
  std::vector<std::string> names;
  names.reserve(entry.kinds.size() + 1);
  for (const FailureKind kind : entry.kinds) names.emplace_back(name_of(kind));
  if (entry.inconclusive) names.emplace_back(name_of(Status::inconclusive));
  return names;
}

std::string source_of(const KnownFailure& entry, size_t pattern) {
  return (entry.cases.empty() ? entry.location : entry.cases[pattern].location).file_and_line();
}

BaselineNote note_on(const KnownFailure& entry, size_t pattern, size_t more) {
  std::string text = entry.cases.empty() ? "cases" : entry.cases[pattern].text;
  if (more > 0) text += fmt::format(" and {} more", more);
  if (!entry.tags.empty()) text += fmt::format(" tagged {}", fmt::join(entry.tags, " or "));
  if (!entry.backends.empty()) text += fmt::format(" on {}", fmt::join(entry.backends, " or "));
  return {source_of(entry, pattern), text, entry.reason, entry.link, entry.expires};
}

std::optional<size_t> support_record_for(const Baseline& baseline, const std::string& backend) {
  std::optional<size_t> found;
  for (size_t i = 0; i < baseline.supported.size(); ++i) {
    const std::string& pattern = baseline.supported[i].backend;
    if (pattern == backend || pattern == pattern_for(backend)) return i;
    if (!found && glob_matches(pattern, backend)) found = i;
  }
  return found;
}

std::vector<EntryHit> deciding(std::vector<EntryHit> hits) {
  if (std::ranges::any_of(hits, &EntryHit::is_exact))
    std::erase_if(hits, [](const EntryHit& hit) { return !hit.is_exact; });
  return hits;
}

std::vector<EntryHit> deciding_a_pass(std::vector<EntryHit> hits, const Baseline& baseline) {
  const auto is_for_failures = [&](const EntryHit& hit) {
    return expects_failure(baseline.failures[hit.entry]);
  };
  if (std::ranges::any_of(hits, is_for_failures)) std::erase_if(hits, std::not_fn(is_for_failures));
  return hits;
}

const Severity& severity_at(const EntryHit& hit, const Baseline& baseline) {
  static const Severity kUnrecorded;
  const std::vector<CasePattern>& cases = baseline.failures[hit.entry].cases;
  return cases.empty() ? kUnrecorded : cases[hit.pattern].severity;
}

EntryHit deciding_severity(const std::vector<EntryHit>& hits, const Baseline& baseline,
                           const Severity& severity) {
  return std::ranges::min(hits, {}, [&](const EntryHit& hit) {
    const Severity& recorded = severity_at(hit, baseline);
    return std::pair(recorded.empty(), !worse_outputs(recorded, severity).empty());
  });
}

BaselineMatcher::BaselineMatcher(const Baseline& baseline) : baseline_(baseline) {
  for (size_t index = 0; index < baseline.failures.size(); ++index) {
    const KnownFailure& entry = baseline.failures[index];
    for (size_t place = 0; place < std::max<size_t>(entry.cases.size(), 1); ++place) {
      cases_.add(entry.cases.empty() ? "*" : entry.cases[place].text);
      case_owners_.emplace_back(index, place);
    }
    for (const auto& [backend, patterns] : entry.except) {
      for (const CasePattern& pattern : patterns) {
        exceptions_.add(pattern.text);
        exception_owners_.emplace_back(index, &backend);
      }
    }
  }
  for (const SupportRecord& record : baseline.supported) {
    auto& by_name = support_.emplace_back();
    for (const auto& [name, cases] : record.names) by_name.emplace(name, SupportRules(cases.rules));
  }
}

std::vector<EntryHit> BaselineMatcher::entries_for(const Result& result) const {
  std::vector<EntryHit> hits;
  for (const PatternIndex::Hit& hit : cases_.find(result.case_id)) {
    const auto [index, place] = case_owners_[hit.pattern];
    const KnownFailure& entry = baseline_.failures[index];
    if (applies_to(entry, result.backend) && has_its_tag(entry, result))
      hits.push_back({index, place, hit.is_exact});
  }
  if (hits.empty()) return hits;
  for (const PatternIndex::Hit& exception : exceptions_.find(result.case_id)) {
    const auto& owner = exception_owners_[exception.pattern];
    if (glob_matches(*owner.second, result.backend))
      std::erase_if(hits, [&](const EntryHit& hit) { return hit.entry == owner.first; });
  }
  return hits;
}

std::optional<bool> BaselineMatcher::records_as_supported(const Result& result) const {
  const std::optional<size_t> record = support_record_for(baseline_, result.backend);
  if (!record) return std::nullopt;
  const auto rules = support_[*record].find(name_in(result.case_id));
  return rules != support_[*record].end() && rules->second.support(result.case_id);
}

}  // namespace conform
