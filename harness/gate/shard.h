// Divides the cases among machines.
#pragma once

#include <string>
#include <vector>

#include "harness/suite/case.h"
#include "reports/results.h"

namespace conform {

// Reads "I/N". Throws InputError.
Shard parse_shard(const std::string& text);

// Leaves the shard's own cases, in their order, and perhaps none. The division depends on the cases alone.
void keep_shard(const Shard& shard, std::vector<Case>& cases);

}  // namespace conform
