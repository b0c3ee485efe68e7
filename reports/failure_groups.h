// Sorts failures by cause, so that many failures of one bug read as one.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/results.h"

namespace conform {

struct FailureGroup {
  std::string backend;
  std::string op;
  Status status = Status::fail;     // Of its results.
  std::optional<FailureKind> kind;  // Set for failures.
  bool known = false;               // A baseline knows its results.
  bool convention = false;          // Libraries differ on each of its cases, so it may be no bug.
  std::string title;                // The first result's cause, or else what that result shows.
  std::vector<size_t> results;      // Into Run::results. The first is the best one to show.

  // Any of these may be empty.
  std::string in_common;       // What these share and the passes lack: "only when dtype is f16".
  std::string undecided;       // Conditions that the run cannot tell from those.
  std::string near_passes;     // Passes that differ from a failure in one thing.
  std::string other_symptoms;  // What the results show whose own cause is not the title.
};

inline bool is_about_elements(std::optional<FailureKind> kind) {
  return kind == FailureKind::mismatch || kind == FailureKind::unwritten;
}

struct GroupNote {
  std::string_view label;  // "occurs"
  std::string_view text;

  // "Occurs: only when ...", on one line.
  [[nodiscard]] std::string sentence() const;
};

// What every report says under a group's title. None is empty.
std::vector<GroupNote> notes_of(const FailureGroup& group);

// Every fail and xfail is in one group. New failures come first, and then larger groups.
std::vector<FailureGroup> group_failures(const Run& run);

// The same for the inconclusive results, by their messages.
std::vector<FailureGroup> group_inconclusive(const Run& run);

// Results that did not fail, but that a baseline expects otherwise, by operator.
std::vector<FailureGroup> group_baseline_changes(const Run& run);

// "12 cases of matmul on sim: wrong values"
std::string describe(const FailureGroup& group);

}  // namespace conform
