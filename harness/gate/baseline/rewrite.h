// Brings a baseline up to date with a run.
#pragma once

#include <string>
#include <vector>

#include "harness/gate/baseline/baseline.h"

namespace conform {

struct Rewritten {
  Baseline baseline;
  int64_t added = 0;    // Failures that it now knows.
  int64_t removed = 0;  // Results that it no longer expects to fail as it did.
  // Globs and tags under which nothing failed. They stay, since they may be for cases that did not run.
  std::vector<std::string> idle;
  std::vector<std::string> loosened;  // Failures that got worse: the case, its backend, and before and after.
  int64_t tightened = 0;
  int64_t slack = 0;                 // Failures that Tighten::yes would have tightened.
  int64_t unsupported = 0;           // Results whose loss of support it accepts.
  std::vector<std::string> dropped;  // Lines for cases that the suite has lost.
  std::vector<std::string> lost;     // Such lines that stay, since they may be for another case file.
};

// Whether to replace a severity that is missing or clearly too high. Either may be a person's choice.
enum class Tighten : bool { no, yes };

// Every result of the run is as the new baseline expects, unless an entry has expired or the result is
// inconclusive: only a person accepts a case that checks nothing. What the old one says of those, and of
// other cases and backends, stays, and so do its reasons, links, dates, globs and comments. Precondition: the
// run is complete, and is no shard.
Rewritten rewrite_baseline(const Baseline& old, const Run& run, Tighten tighten = Tighten::no);

// "2 known failures added, 0 removed, 1 loosened"
std::string describe_counts(const Rewritten& rewritten);
// Sentences on the changes that a person should review.
std::vector<std::string> describe_changes(const Rewritten& rewritten);
// Sentences on what it left for a person to decide.
std::vector<std::string> describe_leftovers(const Rewritten& rewritten);

}  // namespace conform
