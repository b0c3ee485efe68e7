#include "harness/gate/baseline/rewrite.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/gate/baseline/coverage.h"
#include "harness/gate/baseline/lost.h"
#include "reports/failure_groups.h"
#include "reports/text.h"

namespace conform {
namespace {

// What the results that match one pattern of an entry say of it.
struct Evidence {
  bool is_needed = false;
  std::vector<const Result*> against;
  Severity severity;  // To replace its own, unless this is empty.
};

// A failure that gets a line of its own.
struct NewLine {
  const KnownFailure* earlier = nullptr;  // The entry that matched it, if any.
  bool is_known = false;                  // That accepts its kind.
  Severity severity;
};

// A failure that comes and goes is as bad as chance makes it.
Severity severity_to_record(const Result& result, const KnownFailure* entry) {
  const bool is_flaky = entry != nullptr && entry->may_pass && expects_failure(*entry);
  return is_about_elements(result.kind) && !is_flaky ? severity_of(result) : Severity();
}

// All that two entries must share for their cases to be listed as one's.
auto heading_of(const KnownFailure& entry) {
  return std::tuple(entry.backends, entry.kinds, entry.inconclusive, entry.reason, entry.link, entry.expires,
                    entry.may_pass);
}

class FailureRewriter {
 public:
  FailureRewriter(const Baseline& old, const Run& run, const RunCoverage& coverage, Rewritten& rewritten)
      : old_(old), run_(run), coverage_(coverage), rewritten_(rewritten), matcher_(old) {
    for (const KnownFailure& entry : old.failures)
      evidence_.emplace_back(std::max<size_t>(entry.cases.size(), 1));
  }

  void rewrite(Tighten tighten) {
    tighten_ = tighten;
    for (size_t index = 0; index < run_.results.size(); ++index) weigh(index);
    for (size_t index = 0; index < old_.failures.size(); ++index)
      carry_over(old_.failures[index], evidence_[index]);
    add_new_lines();
  }

 private:
  void weigh(size_t index) {
    const Result& result = run_.results[index];
    const std::vector<EntryHit> hits = matcher_.entries_for(result);
    // It cannot show that a failure is gone.
    if (result.status == Status::inconclusive) {
      for (const EntryHit& hit : hits) evidence_[hit.entry][hit.pattern].is_needed = true;
      return;
    }
    const FailureKind kind = result.kind.value_or(FailureKind::error);
    const auto entry_of = [&](const EntryHit& hit) -> const KnownFailure& {
      return old_.failures[hit.entry];
    };
    const auto has_its_kind = [&](const EntryHit& hit) {
      return has_failed(result) && accepts(entry_of(hit), kind);
    };
    const auto is_flaky = [&](const EntryHit& hit) { return entry_of(hit).may_pass; };

    const std::vector<EntryHit> deciders = deciding(hits);
    const bool is_expected = has_failed(result) ? std::ranges::any_of(deciders, has_its_kind)
                                                : std::ranges::any_of(deciding_a_pass(hits, old_), is_flaky);
    if (has_failed(result)) weigh_failure(index, deciders);
    if (result.status == Status::unsupported) {
      if (matcher_.records_as_supported(result).value_or(false)) ++rewritten_.unsupported;
      return;
    }
    bool is_against_any = false;
    for (const EntryHit& hit : hits) {
      Evidence& evidence = evidence_[hit.entry][hit.pattern];
      if (is_expected || has_its_kind(hit) || is_flaky(hit)) {
        evidence.is_needed = true;
      } else {
        evidence.against.push_back(&result);
        is_against_any = true;
      }
    }
    if (is_against_any) ++rewritten_.removed;
  }

  void weigh_failure(size_t index, std::vector<EntryHit> hits) {
    const Result& result = run_.results[index];
    const KnownFailure* earlier = hits.empty() ? nullptr : &old_.failures[hits.front().entry];
    std::erase_if(hits, [&](const EntryHit& hit) {
      return !accepts(old_.failures[hit.entry], result.kind.value_or(FailureKind::error));
    });
    if (hits.empty()) {
      new_lines_[index] = {earlier, false, severity_to_record(result, earlier)};
      ++rewritten_.added;
      return;
    }
    const EntryHit hit = deciding_severity(hits, old_, severity_of(result));
    const KnownFailure& entry = old_.failures[hit.entry];
    // To change a line that other cases or backends share would change what they may do.
    const bool is_its_own = hit.is_exact && coverage_.has_only_backend_of(entry);
    Severity severity = updated_severity(result, hit, is_its_own);
    if (severity.empty()) return;
    if (is_its_own) {
      evidence_[hit.entry][hit.pattern].severity = std::move(severity);
    } else {
      new_lines_[index] = {&entry, true, std::move(severity)};
    }
  }

  // Empty if the record is to stay.
  Severity updated_severity(const Result& result, const EntryHit& hit, bool is_its_own) {
    const Severity& recorded = severity_at(hit, old_);
    const Severity now = severity_of(result);
    Severity severity = severity_to_record(result, &old_.failures[hit.entry]);
    if (const std::vector<std::string> outputs = worse_outputs(recorded, now); !outputs.empty()) {
      rewritten_.loosened.push_back(fmt::format("{} on {}: {}", result.case_id, result.backend,
                                                contrast_outputs(recorded, now, outputs)));
      return tighten_ == Tighten::yes && !severity.empty() ? severity : raised_to(recorded, now);
    }
    // A shared line with this id would go on allowing it.
    const bool can_lower = is_its_own || !hit.is_exact;
    if (severity.empty() || (!recorded.empty() && (!can_lower || worse_outputs(now, recorded).empty())))
      return {};
    ++(tighten_ == Tighten::yes ? rewritten_.tightened : rewritten_.slack);
    return tighten_ == Tighten::yes ? severity : Severity();
  }

  // A pattern that is no longer needed goes, if the run can speak for all of it. One that stays gets
  // exceptions for the results that are against it.
  void carry_over(const KnownFailure& old, const std::vector<Evidence>& evidence) {
    KnownFailure entry = old;
    entry.cases.clear();
    const bool has_its_backends = coverage_.has_backends_of(old);
    std::set<const Result*> exceptions;
    for (size_t i = 0; i < evidence.size(); ++i) {
      const bool is_idle = has_its_backends && !evidence[i].is_needed;
      if (!old.cases.empty()) {
        if (is_idle && coverage_.has_cases_of(old.cases[i].text)) continue;
        entry.cases.push_back(old.cases[i]);
        if (!evidence[i].severity.empty()) entry.cases.back().severity = evidence[i].severity;
      }
      exceptions.insert(evidence[i].against.begin(), evidence[i].against.end());
      if (is_idle && !evidence[i].against.empty()) {
        rewritten_.idle.push_back(old.cases.empty() ? fmt::format("the tag {}", fmt::join(old.tags, " or "))
                                                    : old.cases[i].text);
      }
    }
    if (entry.cases.empty() && !old.cases.empty()) return;
    add_exceptions(exceptions, entry);
    rewritten_.baseline.failures.push_back(std::move(entry));
  }

  // A name stands for its cases where all of them are exceptions.
  void add_exceptions(const std::set<const Result*>& results, KnownFailure& entry) const {
    std::map<std::pair<std::string, std::string>, std::vector<const Result*>> by_backend_and_name;
    for (const Result* result : results)
      by_backend_and_name[{result->backend, std::string(name_in(result->case_id))}].push_back(result);
    for (const auto& [key, members] : by_backend_and_name) {
      const std::string backend = pattern_for(key.first);
      std::vector<CasePattern>& patterns =
          entry.except[entry.backends == std::vector{backend} ? "*" : backend];
      if (members.size() == coverage_.cases_of(key.second)) {
        patterns.push_back({pattern_for(key.second)});
      } else {
        for (const Result* result : members) patterns.push_back({pattern_for(result->case_id)});
      }
    }
  }

  // A failure that had an entry takes its words along. A new one's reason is its cause.
  void add_new_lines() {
    std::vector<KnownFailure>& entries = rewritten_.baseline.failures;
    std::map<decltype(heading_of(KnownFailure{})), size_t> places;
    for (size_t i = 0; i < entries.size(); ++i) {
      if (entries[i].tags.empty() && entries[i].except.empty()) places.emplace(heading_of(entries[i]), i);
    }
    const std::vector<FailureGroup> groups = group_failures(run_);
    std::vector<std::string_view> titles(run_.results.size());
    for (const FailureGroup& group : groups) {
      for (const size_t index : group.results) titles[index] = group.title;
    }
    for (const auto& [index, line] : new_lines_) {
      const KnownFailure* earlier = line.earlier;
      const Result& result = run_.results[index];
      KnownFailure entry{.backends = {pattern_for(result.backend)},
                         .kinds = {result.kind.value_or(FailureKind::error)},
                         .reason = terminal_safe(titles[index].substr(0, titles[index].find('\n')))};
      if (earlier != nullptr && expects_failure(*earlier)) {
        entry.reason = earlier->reason;
        entry.link = earlier->link;
        entry.expires = earlier->expires;
        entry.may_pass = earlier->may_pass;
        if (line.is_known) {
          entry.kinds = earlier->kinds;
          entry.inconclusive = earlier->inconclusive;
        }
      }
      const auto [place, is_new] = places.emplace(heading_of(entry), entries.size());
      if (is_new) entries.push_back(std::move(entry));
      entries[place->second].cases.push_back(
          {.text = pattern_for(result.case_id), .severity = line.severity});
    }
  }

  const Baseline& old_;
  const Run& run_;
  const RunCoverage& coverage_;
  Rewritten& rewritten_;
  BaselineMatcher matcher_;
  std::vector<std::vector<Evidence>> evidence_;  // By entry, then by pattern.
  std::map<size_t, NewLine> new_lines_;          // By result.
  Tighten tighten_ = Tighten::no;
};

// Returns whether anything changed.
bool update_record(const Run& run, const std::string& backend, const RunCoverage& coverage,
                   SupportRecord& record) {
  std::map<std::string_view, std::vector<CaseSupport>> by_name;
  for (const Result& result : run.results) {
    if (result.backend == backend)
      by_name[name_in(result.case_id)].push_back({result.case_id, result.status != Status::unsupported});
  }
  bool changed = false;
  for (const auto& [name, cases] : by_name) {
    const auto place = record.names.try_emplace(std::string(name)).first;
    std::vector<std::string> rules = update_support(place->second.rules, cases, coverage.cases_of(name) > 0);
    changed = changed || rules != place->second.rules;
    place->second.rules = std::move(rules);
    if (place->second.rules.empty()) record.names.erase(place);
  }
  return changed;
}

// Backends that share a record under a glob get their own where they differ from it.
void rewrite_support(const Baseline& old, const Run& run, const RunCoverage& coverage, Baseline& baseline) {
  baseline.supported = old.supported;
  for (const BackendInfo& backend : run.backends) {
    const std::optional<size_t> place = support_record_for(old, backend.label);
    const auto shares_it = [&](const BackendInfo& other) {
      return support_record_for(old, other.label) == place;
    };
    if (place && std::ranges::count_if(run.backends, shares_it) == 1) {
      update_record(run, backend.label, coverage, baseline.supported[*place]);
      continue;
    }
    SupportRecord own{.backend = pattern_for(backend.label)};
    if (place) own.names = old.supported[*place].names;
    if (update_record(run, backend.label, coverage, own) || !place)
      baseline.supported.push_back(std::move(own));
  }
}

}  // namespace

Rewritten rewrite_baseline(const Baseline& old, const Run& run, Tighten tighten) {
  Rewritten rewritten{.baseline = {.comments = old.comments}};
  const RunCoverage coverage(old, run);
  FailureRewriter(old, run, coverage, rewritten).rewrite(tighten);
  rewrite_support(old, run, coverage, rewritten.baseline);
  for (const BaselineNote& note : find_lost(rewritten.baseline, run)) rewritten.lost.push_back(note.text);
  const std::set<std::string> kept(rewritten.lost.begin(), rewritten.lost.end());
  for (const BaselineNote& note : find_lost(old, run)) {
    if (!kept.contains(note.text)) rewritten.dropped.push_back(note.text);
  }
  return rewritten;
}

}  // namespace conform
