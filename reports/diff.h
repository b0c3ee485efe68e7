// What changed between two runs, and its renderings. harness/gate/diff.h works it out.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "reports/results.h"
#include "reports/terminal.h"

namespace conform {

// In the order in which they are shown. Those before `fixed` are regressions.
enum class Change : uint8_t {
  broke,
  new_failure,  // It was inconclusive, unsupported or absent.
  fails_differently,
  fails_worse,
  less_accurate,
  less_checked,      // It passes with fewer elements compared, or a bound over twice as wide.
  now_inconclusive,  // Whatever it was: a failure that can no longer be seen is not fixed.
  no_longer_supported,
  no_longer_run,
  fixed,
  fails_less,
  more_accurate,
  new_pass,  // It was inconclusive, unsupported or absent.
};

inline bool is_regression(Change change) { return change < Change::fixed; }

struct ChangedCase {
  std::string case_id;
  std::string backend;
  std::string detail;  // "worst error/bound was 0.03, now 0.41"
};

struct Diff {
  std::map<Change, std::vector<ChangedCase>> changes;  // No list is empty.
  std::vector<std::string> notes;                      // Other versions, devices and drivers.
  std::vector<std::string> warnings;                   // Why a change may not be the backend's doing.
  std::vector<std::string> reasons;                    // Why it fails, other than regressions.
  int64_t in_both = 0;                                 // Results that passed or failed in both runs.
  int64_t outputs_changed = 0;  // Passes in both, with different outputs for the same inputs.
  bool passed = false;
};

// The verdict is on the last line. Unless the style is verbose, long lists are cut.
std::string render_diff(const Diff& diff, TerminalStyle style);

// Within the size of render_markdown.
std::string render_diff_markdown(const Diff& diff);

}  // namespace conform
