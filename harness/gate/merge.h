// Puts shards and backends together as the one run that would have given them.
#pragma once

#include <string>
#include <vector>

#include "reports/results.h"

namespace conform {

struct RunFile {
  std::string path;
  Run run;
};

// Throws InputError unless the files are of one suite, seed and tolerance, and each backend is in one whole
// run or in every shard of one, finished and under one baseline. The whole allows inconclusive results only
// if every part did. Precondition: there is a file.
Run merge_runs(std::vector<RunFile> files);

}  // namespace conform
