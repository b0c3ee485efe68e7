// The limits on case files that docs/cases.md states. Those on any YAML file are in
// harness/formats/yaml_tree.cc.
#pragma once

#include <cstddef>
#include <cstdint>

#include "harness/suite/case.h"

namespace conform {

inline constexpr size_t kMostAxes = 8;
inline constexpr size_t kMostGraphNodes = 4096;
inline constexpr size_t kMostMatrixAxes = 32;
inline constexpr size_t kMostPairwiseValues = 2000;
inline constexpr size_t kMostOperators = 1024;
inline constexpr size_t kMostNesting = 16;  // Of imports, and of calls between operators.
inline constexpr size_t kMostCases = 1'000'000;

// Fails unless the case's tensors, with their gaps, are within the limits on memory.
void require_within_limits(const Case& problem);

// What the cases of one run may come to, since a few lines can stand for any amount of work. Each function
// throws InputError once a sum is past its limit.
class SuiteLimits {
 public:
  // Before any case is read, so that most errors come at once.
  void announce(const YamlNode& entry, size_t cases);
  // Before a case is read.
  void count_values(const YamlNode& entry, const Bindings& bindings);
  // After it is.
  void count_tensors(const Case& problem);

 private:
  size_t cases_ = 0;
  int64_t announced_values_ = 0;
  int64_t values_ = 0;
  size_t tensors_ = 0;
};

}  // namespace conform
