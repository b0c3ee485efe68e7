// Finds what a baseline says of a result.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/gate/baseline/baseline.h"
#include "harness/gate/baseline/patterns.h"
#include "harness/gate/baseline/support.h"

namespace conform {

bool applies_to(const KnownFailure& entry, const std::string& backend);
bool accepts(const KnownFailure& entry, FailureKind kind);
// False if its only kind is `inconclusive`.
bool expects_failure(const KnownFailure& entry);
// As the file spells them.
std::vector<std::string> kind_names(const KnownFailure& entry);

// "file:line"
std::string source_of(const KnownFailure& entry, size_t pattern);
// `more` counts the other patterns that the note stands for.
BaselineNote note_on(const KnownFailure& entry, size_t pattern, size_t more = 0);

// The one under the backend's own label, else the first whose glob matches it.
std::optional<size_t> support_record_for(const Baseline& baseline, const std::string& backend);

struct EntryHit {
  size_t entry;    // Into Baseline::failures.
  size_t pattern;  // Into its cases, or 0 if it has only tags.
  bool is_exact;   // It names this very id.
};

// Those that decide whether a failure is known: the ones that name its id, or else all.
std::vector<EntryHit> deciding(std::vector<EntryHit> hits);

// Those that decide whether a pass is expected: the ones that expect a failure, or else all.
std::vector<EntryHit> deciding_a_pass(std::vector<EntryHit> hits, const Baseline& baseline);

// Empty if its line records none.
const Severity& severity_at(const EntryHit& hit, const Baseline& baseline);

// Of the hits that accept a failure's kind, the one that says whether it got worse: the first whose record
// allows it, else the first with a record, else the first. Precondition: there is one.
EntryHit deciding_severity(const std::vector<EntryHit>& hits, const Baseline& baseline,
                           const Severity& severity);

class BaselineMatcher {
 public:
  // The baseline must outlive this, unchanged.
  explicit BaselineMatcher(const Baseline& baseline);

  // By case, tags and backend, whatever the result's status. In the file's order.
  [[nodiscard]] std::vector<EntryHit> entries_for(const Result& result) const;

  // Nothing if the baseline has no record of support for the backend.
  [[nodiscard]] std::optional<bool> records_as_supported(const Result& result) const;

 private:
  const Baseline& baseline_;
  PatternIndex cases_;
  std::vector<std::pair<size_t, size_t>> case_owners_;  // Each pattern's entry, and its place there.
  PatternIndex exceptions_;
  std::vector<std::pair<size_t, const std::string*>> exception_owners_;    // The entry, and the backend.
  std::vector<std::map<std::string, SupportRules, std::less<>>> support_;  // By record, then by name.
};

}  // namespace conform
