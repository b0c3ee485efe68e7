// A case's inputs, generated.
#pragma once

#include <cstdint>

#include "harness/judge/judge.h"
#include "harness/suite/case.h"

namespace conform {

// In an allocation of its own, whatever its `storage`.
StagedTensor make_input(const TensorSpec& spec, uint64_t key, int64_t guard_bytes = 0);

// With poison in the generated elements that the operator calls `unused`. Those of `earlier`, the inputs
// under another key, are shared where they would be the same.
std::vector<StagedTensor> make_inputs(const Case& problem, uint64_t key, int64_t guard_bytes,
                                      std::span<const StagedTensor> earlier = {});

// The case as the judge takes it. It refers to the case.
Problem problem_of(const Case& problem, uint64_t seed, const ToleranceTable& tolerances,
                   int64_t guard_bytes = 0);

}  // namespace conform
