// Facts about a call, by which failures may differ from passes.
#pragma once

#include <vector>

#include "harness/suite/case.h"
#include "reports/results.h"

namespace conform {

// None is repeated, nor is any number's subject. Of two that say the same, the reports show the earlier.
// Each reads well with "not" before its value.
std::vector<CaseTrait> traits_of(const Case& problem);

}  // namespace conform
