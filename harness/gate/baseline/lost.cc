#include "harness/gate/baseline/lost.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "harness/gate/baseline/matcher.h"
#include "harness/gate/verdict.h"

namespace conform {
namespace {

// What a run knows of its suite.
struct KnownSuite {
  std::map<std::string_view, std::set<std::string>> selected;  // Ids, by name.
  std::set<std::string_view> open;                             // Names that have other cases too.

  [[nodiscard]] bool may_have_unselected(const std::string& pattern) const {
    const FixedStart start = fixed_start_of(pattern);
    if (start.is_whole || start.text.find('@') != std::string::npos)
      return open.contains(name_in(start.text));
    const auto next = open.lower_bound(start.text);
    return next != open.end() && next->starts_with(start.text);
  }
};

void add_lost_failures(const Baseline& baseline, const Run& run, const KnownSuite& suite,
                       std::vector<BaselineNote>& lost) {
  PatternIndex index;
  std::vector<std::pair<const KnownFailure*, size_t>> owners;
  for (const KnownFailure& entry : baseline.failures) {
    const auto is_its_backend = [&](const BackendInfo& backend) { return applies_to(entry, backend.label); };
    if (std::ranges::none_of(run.backends, is_its_backend)) continue;
    for (size_t place = 0; place < entry.cases.size(); ++place) {
      if (suite.may_have_unselected(entry.cases[place].text)) continue;
      index.add(entry.cases[place].text);
      owners.emplace_back(&entry, place);
    }
  }
  for (const auto& [name, ids] : suite.selected) {
    for (const std::string& id : ids) {
      for (const PatternIndex::Hit& hit : index.find(id)) owners[hit.pattern].first = nullptr;
    }
  }
  for (const auto& [entry, place] : owners) {
    if (entry != nullptr) lost.push_back(note_on(*entry, place));
  }
}

void add_lost_support(const SupportRecord& record, const KnownSuite& suite, std::vector<BaselineNote>& lost) {
  for (const auto& [name, cases] : record.names) {
    if (suite.open.contains(name)) continue;
    const auto add = [&, &location = cases.location](const std::string& text) {
      lost.push_back({location.file_and_line(), fmt::format("{}, supported on {}", text, record.backend)});
    };
    const auto ids = suite.selected.find(name);
    if (ids == suite.selected.end()) {
      add(name);
      continue;
    }
    for (const std::string& rule : cases.rules) {
      const SupportRules alone({rule});
      const auto meets_it = [&](const std::string& id) { return alone.support(id); };
      if (gives_support(rule) && std::ranges::none_of(ids->second, meets_it))
        add(fmt::format("{} with {}", name, rule));
    }
  }
}

}  // namespace

std::vector<BaselineNote> find_lost(const Baseline& baseline, const Run& run,
                                    std::span<const std::string> selected) {
  if (!run.excluded_names || (selected.empty() && (run.shard || !is_complete(run)))) return {};
  KnownSuite suite;
  for (const std::string& id : selected) suite.selected[name_in(id)].insert(id);
  for (const Result& result : run.results) suite.selected[name_in(result.case_id)].insert(result.case_id);
  for (const std::vector<std::string>* names : {&*run.excluded_names, &run.partly_selected}) {
    for (const std::string& name : *names) suite.open.insert(name_in(name));
  }
  std::vector<BaselineNote> lost;
  add_lost_failures(baseline, run, suite, lost);
  std::set<size_t> records;
  for (const BackendInfo& backend : run.backends) {
    if (const std::optional<size_t> record = support_record_for(baseline, backend.label))
      records.insert(*record);
  }
  for (const size_t record : records) add_lost_support(baseline.supported[record], suite, lost);
  return lost;
}

}  // namespace conform
