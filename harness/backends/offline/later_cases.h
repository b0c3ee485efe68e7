// Which stock cases an export by the first release cannot hold.
#pragma once

#include "harness/suite/case.h"

namespace conform {

// Whether the case is in the stock suite, or a copy of it, and the first release had none of its name.
bool is_later_stock_case(const Case& problem);

}  // namespace conform
