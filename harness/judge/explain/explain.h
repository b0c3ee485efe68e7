// Says what is wrong with an output that failed. docs/causes.md describes the method.
#pragma once

#include <span>
#include <string>

#include "harness/judge/judge.h"

namespace conform {

// A problem, and the wrong answer that a backend gave to it.
struct Failure {
  const Problem& problem;
  std::span<const TensorView> outputs;
  std::optional<Poison> unwritten;  // What the elements hold that were never written, if there are any.
};

struct Explanation {
  // "OPERATOR/MISTAKE", several of those joined by "|" if they all fit, "pattern/NAME", or empty.
  std::string id;
  std::string sentence;
  std::string remark;     // Says so if a limit cut the search short.
  bool is_stale = false;  // One of the causes is that an earlier call's inputs were used.
  std::string source;     // As in Mistake, for the first cause.
};

// Safe to call from several threads. Throws Interrupted.
Explanation explain(const Failure& failure, double seconds);

}  // namespace conform
