// How a case differs from the call that it is made after.
#pragma once

#include <string>
#include <vector>

#include "harness/suite/case.h"

namespace conform {

struct CallDifference {
  std::string id;    // "strides:b"
  std::string text;  // "the strides of b"
};

// Precondition: the case has an `after`.
std::vector<CallDifference> differences_from_earlier_call(const Case& problem);

}  // namespace conform
