// Finds the mistakes that give every element.
#include <algorithm>

#include "harness/judge/explain/causes.h"
#include "harness/judge/explain/evidence.h"

namespace conform {
namespace {

// Once one mistake fits, the search for others ends at this share of its time.
constexpr double kShareForRivals = 0.5;

// An output that is nothing but zeros or NaNs may come of a kernel that does nothing at all.
bool has_right_values(const Comparison& comparison) {
  return std::ranges::any_of(comparison, [](const ComparedOutput& output) {
    for (size_t i = 0; i < output.got.size(); ++i) {
      if (output.right[i].passes && is_telling(output.got[i])) return true;
    }
    return false;
  });
}

// A mistake on all inputs or at all nodes adds nothing to the same mistake at one.
bool repeats(const Hypothesis& later, const Hypothesis& earlier) {
  return earlier.op == later.op && earlier.mistake.id == later.mistake.id &&
         (later.is_combined || (earlier.input == later.input && earlier.subject == later.subject &&
                                earlier.mistake.site == later.mistake.site));
}

class Sifter {
 public:
  Sifter(const Problem& problem, const Comparison& comparison)
      : problem_(problem),
        comparison_(comparison),
        trusts_rare_(has_right_values(comparison)),
        has_telling_errors_(has_telling_errors(comparison)) {}

  void sift(const Hypothesis& hypothesis, const Deadline& deadline) {
    const auto is_the_same = [&](const Hypothesis* fit) { return repeats(hypothesis, *fit); };
    if (std::ranges::any_of(found.fits, is_the_same)) return;
    const Mistake& mistake = hypothesis.mistake;
    const auto [evidence, may_fit_wrong] = weigh(hypothesis, problem_, comparison_, deadline);
    if (may_fit_wrong && !mistake.is_hint) found.partial.push_back(&hypothesis);
    if (!evidence && hypothesis.reads_bad_indices && found.untested.empty()) found.untested = {&hypothesis};
    if (!evidence) return;
    if (mistake.is_hint) {
      // A wide enough bound passes any NaN.
      if (has_telling_errors_ || mistake.is_rare) found.hints.push_back(&hypothesis);
    } else if (const Support support = evidence->support_for(mistake, trusts_rare_);
               support != Support::none) {
      found.is_sure = found.is_sure || support == Support::enough;
      found.fits.push_back(&hypothesis);
      std::erase_if(found.rivals, is_the_same);
    } else if (evidence->predicts_any() && std::ranges::none_of(found.rivals, is_the_same)) {
      found.rivals.push_back(&hypothesis);
      // An output that overflowed everywhere cannot prove why, but the first step that would is worth a look.
      if (mistake.site.empty() ? mistake.id == "narrow_operands" && evidence->is_notable()
                               : evidence->support_for(mistake, true) != Support::none)
        found.hints.push_back(&hypothesis);
    }
  }

  Candidates found;

 private:
  const Problem& problem_;
  const Comparison& comparison_;
  bool trusts_rare_;
  bool has_telling_errors_;
};

}  // namespace

Candidates find_candidates(std::span<const Hypothesis> hypotheses, const Problem& problem,
                           const Comparison& comparison, const Deadline& deadline) {
  Sifter sifter(problem, comparison);
  Candidates& found = sifter.found;
  try {
    for (const size_t index : likeliest_first(hypotheses, comparison)) {
      sifter.sift(hypotheses[index], deadline);
      if (found.fits.size() > 2 * kMostNamed || (found.is_sure && deadline.share_used() > kShareForRivals))
        break;
    }
  } catch (const OutOfTime&) {
    found.is_cut_short = true;
  }
  for (Candidates::Chosen* chosen : {&found.fits, &found.rivals, &found.hints}) std::ranges::sort(*chosen);
  return std::move(found);
}

}  // namespace conform
