// Facts about a call, by which failures may differ from passes.
#pragma once

#include <vector>

#include "harness/suite/case.h"
#include "reports/results.h"

namespace conform {

// None is repeated, nor is any number's subject.
std::vector<CaseTrait> traits_of(const Case& problem);

}  // namespace conform
