// A fault may lie in only some tiles, batches or outputs, and the rest be right.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/explain/causes.h"
#include "harness/judge/explain/evidence.h"
#include "harness/judge/explain/patterns.h"

namespace conform {
namespace {

// A smaller output has no tiles, and some mistake often gives one of its few rows by chance.
constexpr size_t kFewestElements = 256;

// Any wrong index is, for some stretch, a shift or a return to the start.
bool fits_any_stretch(const Mistake& mistake) {
  return mistake.id == "offset" || mistake.id.starts_with("first_");
}

class PartialSearch {
 public:
  PartialSearch(const Problem& problem, const Comparison& comparison, const Deadline& deadline)
      : problem_(problem), comparison_(comparison), deadline_(deadline) {}

  // Throws OutOfTime.
  void consider(const Hypothesis& hypothesis, Scope scope) {
    const auto is_the_same = [&](const Hypothesis& fit) {
      return fit.id() == hypothesis.id() && fit.mistake.site == hypothesis.mistake.site;
    };
    if (fits_.size() > kMostNamed || std::ranges::any_of(fits_, is_the_same)) return;
    if (!fits_.empty() && (hypothesis.is_combined || scope.output != output_)) return;
    const std::optional<Evidence> evidence =
        weigh(hypothesis, problem_, comparison_, deadline_, scope).evidence;
    if (!evidence || evidence->support_for(hypothesis.mistake, false) != Support::enough) return;
    fits_.push_back(hypothesis);
    output_ = scope.output;
  }

  [[nodiscard]] bool has_fit() const { return !fits_.empty(); }

  [[nodiscard]] Explanation explanation() const {
    if (fits_.empty() || fits_.size() > kMostNamed) return {};
    std::vector<std::string> ids;
    std::vector<std::string> ways;
    for (const Hypothesis& fit : fits_) {
      // It is not known which node is to blame.
      if (fit.subject != fits_.front().subject) return {};
      if (std::ranges::count(ids, fit.id()) == 0) ids.push_back(fit.id());
      ways.push_back(fit.mistake.what);
    }
    return {.id = fmt::format("{}", fmt::join(ids, "|")),
            .sentence = fmt::format("{} gives, where {} is wrong, the values of a kernel that {}.",
                                    fits_.front().subject, output_ ? comparison_[*output_].name : "it",
                                    fmt::join(ways, ", or of one that ")),
            .source = fits_.front().mistake.source};
  }

 private:
  const Problem& problem_;
  const Comparison& comparison_;
  const Deadline& deadline_;
  std::vector<Hypothesis> fits_;
  std::optional<size_t> output_;
};

// One output may be made from another, as topk's values are from its indices, by a step that reads rightly.
void consider_each_output(std::span<const Hypothesis> hypotheses, const Comparison& comparison,
                          PartialSearch& search) {
  const auto is_wrong = [](const ComparedOutput& output) { return !output.wrong.empty(); };
  if (search.has_fit() || std::ranges::count_if(comparison, is_wrong) < 2) return;
  for (size_t output = 0; output < comparison.size(); ++output) {
    for (const Hypothesis& hypothesis : hypotheses) {
      if (hypothesis.misreads && is_wrong(comparison[output])) search.consider(hypothesis, {true, output});
    }
  }
}

}  // namespace

Explanation name_partial_cause(const Failure& failure, std::span<const Hypothesis> hypotheses,
                               const Candidates& found, const Comparison& comparison,
                               const Deadline& deadline) {
  // Any mistake that skips the wrong elements would fit those that are left as they were.
  const auto is_unchanged = [&](const ComparedOutput& output) {
    return unchanged_input(failure.problem, output).has_value();
  };
  if (!has_telling_errors(comparison) || !found.fits.empty() || std::ranges::any_of(comparison, is_unchanged))
    return {};
  const bool is_large = std::ranges::any_of(
      comparison, [](const ComparedOutput& output) { return output.got.size() >= kFewestElements; });
  PartialSearch search(failure.problem, comparison, deadline);
  try {
    for (const Hypothesis* hypothesis : found.partial) {
      if (is_large && !fits_any_stretch(hypothesis->mistake))
        search.consider(*hypothesis, {.only_wrong = true});
    }
    consider_each_output(hypotheses, comparison, search);
    if (search.has_fit()) return search.explanation();
    for (const Hypothesis& hypothesis : last_hypotheses_for(failure))
      search.consider(hypothesis, {.only_wrong = is_large});
  } catch (const OutOfTime&) {  // NOLINT(bugprone-empty-catch): what fits so far is still true.
  }
  return search.explanation();
}

}  // namespace conform
