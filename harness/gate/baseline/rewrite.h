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
};

// Every result of the run is as the new baseline expects, unless an entry has expired or the result is
// inconclusive: only a person accepts a case that checks nothing. What the old one says of those, and of
// other cases and backends, stays, and so do its reasons, links, dates, globs and comments. Precondition: the
// run is complete, and is no shard.
Rewritten rewrite_baseline(const Baseline& old, const Run& run);

}  // namespace conform
