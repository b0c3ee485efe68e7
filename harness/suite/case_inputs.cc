#include "harness/suite/case_inputs.h"

#include "harness/suite/inputs/generate.h"

namespace conform {

StagedTensor make_input(const TensorSpec& spec, uint64_t key, int64_t guard_bytes) {
  return {spec.desc, spec.offset, guard_bytes,
          [&](std::byte* first) { generate_elements(spec, key, first); }};
}

Problem problem_of(const Case& problem, uint64_t seed, const ToleranceTable& tolerances,
                   int64_t guard_bytes) {
  Problem made{problem.graph, problem.inference, {}, tolerances.with(problem.rounding), problem.tolerance};
  for (const TensorSpec& input : problem.inputs)
    made.inputs.push_back(make_input(input, stream_key(seed, problem.stream), guard_bytes));
  return made;
}

}  // namespace conform
