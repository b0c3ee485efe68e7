// The mistakes that a kernel can make in any formula. docs/causes.md lists them.
#pragma once

#include <vector>

#include "references/formula/mistakes.h"

namespace conform {

// Each changes one step or one attribute. They refer to the operator.
std::vector<Mistake> mutations_of(const Operator& op, const CallDesc& call);

// Those that an audit tries: fewer forms, each of which keeps the outputs' sizes. An id is then the same on
// every problem, and names the place and the form too: "count@14:21=n-1". Some change nothing on this
// problem.
std::vector<Mistake> faults_of(const Operator& op, const CallDesc& call);

struct Branch {
  std::string id;  // "branch@15:36"
  std::string about;
  bool is_taken;
};

// Both sides of each `a if c else b` that the problem reaches.
std::vector<Branch> branches_of(const Operator& op, const CallDesc& call);

}  // namespace conform
