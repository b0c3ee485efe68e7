#include "harness/judge/explain/explain.h"

#include <algorithm>
#include <mutex>
#include <new>

#include "harness/judge/explain/causes.h"
#include "harness/judge/explain/patterns.h"

namespace conform {
namespace {

// Explaining holds some tens of bytes for each element that a problem computes, and a few for each
// that it reads.
constexpr int64_t kMostElements = int64_t{1} << 24;
constexpr int64_t kInputsPerElement = 4;
constexpr int64_t kMostElementsSideBySide = int64_t{1} << 20;

int64_t elements_of(const Problem& problem) {
  int64_t total = 0;
  for (size_t i = 0; i < problem.inference.values.size(); ++i) {
    const int64_t count = problem.inference.values[i].desc.count();
    total += std::min(i < problem.inputs.size() ? count / kInputsPerElement : count, kMostElements + 1);
  }
  return total;
}

void append(std::string& text, const std::string& sentence) {
  if (!sentence.empty()) text += (text.empty() ? "" : " ") + sentence;
}

// What can be seen of a failure, and then the hint, if there is one.
Explanation observe(const Failure& failure, const Comparison& comparison, const Explanation& hint,
                    double seconds) {
  Explanation seen = describe_pattern(failure, comparison);
  seen.source = hint.source;
  const auto add = [&](const char* id, const std::string& sentence) {
    if (seen.id.empty() && !sentence.empty()) seen = {id, subject_of(failure) + " gives wrong values."};
    append(seen.sentence, sentence);
  };
  if (hint.sentence.empty() && seen.id != "pattern/empty_sum") {
    const Deadline deadline(seconds);
    const bool holds_poison =
        failure.unwritten || seen.id == "pattern/poison" || seen.id == "pattern/scratch";
    add("pattern/inputs", describe_dependence(failure.problem, comparison, holds_poison, deadline));
    if (!holds_poison && seen.id != "pattern/misplaced" && !seen.id.starts_with("pattern/factor"))
      add("pattern/tile_factors", describe_tile_factors(failure.problem, comparison, deadline));
  }
  append(seen.sentence, hint.sentence);
  return seen;
}

// The backend need not have run the nodes as they are written.
Explanation with_doubt_about_rewrites(Explanation cause, const Graph& graph) {
  if (graph.nodes.size() > 1 && !cause.id.starts_with("graph/"))
    append(
        cause.sentence,
        "That would give this output, but the fault may instead be in a pass that fuses or rewrites nodes.");
  return cause;
}

Explanation search(const Failure& failure, double seconds) {
  const Deadline deadline(seconds);
  const double quarter = seconds / 4;
  const Comparison comparison = compare_outputs(failure, deadline);
  if (failure.unwritten) return observe(failure, comparison, {}, quarter);
  std::vector<Hypothesis> hypotheses;
  if (!is_each_element_right(comparison)) hypotheses = hypotheses_for(failure);
  const Candidates found = find_candidates(hypotheses, failure.problem, comparison, deadline);
  const Deadline overtime(std::max(seconds * (1 - deadline.share_used()), quarter));
  const Explanation cause = name_cause(found, failure.problem, comparison, overtime);
  if (!cause.id.empty()) return with_doubt_about_rewrites(cause, failure.problem.graph);
  if (Explanation partial = name_partial_cause(failure, hypotheses, found, comparison, Deadline(quarter));
      !partial.id.empty()) {
    append(partial.sentence, describe_region(comparison));
    return with_doubt_about_rewrites(partial, failure.problem.graph);
  }
  Explanation seen = observe(failure, comparison, cause, quarter);
  if (found.is_cut_short)
    seen.remark =
        fmt::format("the search for a cause timed out after {:g} s; --explain raises the limit", seconds);
  return seen;
}

}  // namespace

Explanation explain(const Failure& failure, double seconds) {
  const int64_t elements = elements_of(failure.problem);
  if (elements > kMostElements)
    return {.remark =
                "the search for a cause was skipped: the case has over 2^24 elements; try `conform shrink`"};
  static std::mutex one_large_at_a_time;
  std::unique_lock lock(one_large_at_a_time, std::defer_lock);
  if (elements > kMostElementsSideBySide) lock.lock();
  try {
    return search(failure, seconds);
  } catch (const OutOfTime&) {
    return {.remark = fmt::format("the search for a cause was skipped: the reference alone takes over {:g} "
                                  "s; --explain raises the limit",
                                  seconds)};
  } catch (const std::bad_alloc&) {
    return {.remark = "the search for a cause ran out of memory"};
  }
}

}  // namespace conform
