// Chooses among the mistakes that fit.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/explain/causes.h"
#include "harness/judge/explain/narrow_sum.h"
#include "harness/judge/explain/patterns.h"

namespace conform {
namespace {

// By more than three deviations of chance.
bool leans_toward_zero(const Comparison& comparison) {
  double lean = 0;
  double squares = 0;
  for (const ComparedOutput& output : comparison) {
    for (size_t i = 0; i < output.got.size(); ++i) {
      const double right = output.right[i].expected;
      const double inward = right < 0 ? output.got[i] - right : right - output.got[i];
      if (!std::isfinite(inward)) continue;
      lean += inward;
      squares += inward * inward;
    }
  }
  return lean > 3 * std::sqrt(squares);
}

using Chosen = Candidates::Chosen;

Explanation explanation_of(const Chosen& fits) {
  const auto is_stale = [](const Hypothesis* fit) { return fit->mistake.id == kStaleId; };
  Explanation cause{.id = fits.front()->id(),
                    .sentence = fits.front()->sentence(),
                    .is_stale = std::ranges::any_of(fits, is_stale),
                    .source = fits.front()->mistake.source};
  if (fits.size() == 1) return cause;
  std::vector<std::string> ids;
  cause.sentence = "One of these bugs, which this case cannot tell apart:";
  for (size_t i = 0; i < fits.size(); ++i) {
    if (std::ranges::count(ids, fits[i]->id()) == 0) ids.push_back(fits[i]->id());
    cause.sentence += fmt::format(" ({}) {}", i + 1, fits[i]->sentence());
  }
  cause.id = fmt::format("{}", fmt::join(ids, "|"));
  return cause;
}

Explanation as_possible(const Hypothesis& hypothesis) {
  return {.sentence = hypothesis.as_possible(), .source = hypothesis.mistake.source};
}

// Precondition: there is one.
Explanation explain_by_hints(const Chosen& hints, const Comparison& comparison) {
  const auto truncating = std::find_if(hints.rbegin(), hints.rend(),
                                       [](const Hypothesis* hint) { return hint->mistake.truncates; });
  if (truncating == hints.rend()) return as_possible(*hints.front());
  return leans_toward_zero(comparison) ? explanation_of({*truncating}) : as_possible(**truncating);
}

Explanation explain_by_mistakes(const Candidates& found, const Comparison& comparison) {
  if (found.fits.empty())
    return found.hints.empty() ? Explanation{} : explain_by_hints(found.hints, comparison);
  Chosen named = found.fits;
  if (!found.is_sure) named.insert(named.end(), found.rivals.begin(), found.rivals.end());
  // An attribute or an input that is ignored equals a change to each step that uses it.
  const auto is_of_a_step = [](const Hypothesis* fit) {
    return !fit->mistake.site.empty() && !fit->mistake.id.starts_with("attribute:");
  };
  const auto is_argument = [](const Hypothesis* fit) {
    return fit->mistake.id.starts_with("attribute:") || fit->mistake.id.starts_with("ignored:");
  };
  if (named.size() > kMostNamed && found.is_sure && std::ranges::any_of(named, is_argument))
    std::erase_if(named, is_of_a_step);
  if (named.size() > kMostNamed) return {};
  // Bad indices may do what several changes to the formula do.
  if (named.size() > 1 && std::ranges::all_of(named, is_of_a_step))
    named.insert(named.end(), found.untested.begin(), found.untested.end());
  Explanation cause = explanation_of(named);
  if (!found.is_sure) cause.sentence += " The evidence is weak: another bug could give the same output here.";
  return cause;
}

// It is named along with whatever else fits. But errors that only have the right size yield to a mistake that
// gives their values.
std::optional<Explanation> name_narrow_sum(const NarrowSum& sum, const Candidates& found) {
  if (sum.sign == NarrowSum::Sign::possible) return std::nullopt;
  Chosen named = {&sum.hypothesis};
  for (const Chosen* others : {&found.fits, &found.rivals, &found.hints}) {
    for (const Hypothesis* other : *others) {
      if (std::ranges::count(named, other->id(), &Hypothesis::id) > 0) continue;
      if (sum.sign == NarrowSum::Sign::stall && other->mistake.is_hint) continue;
      if (sum.sign == NarrowSum::Sign::rounding && !other->mistake.is_hint) return std::nullopt;
      named.push_back(other);
    }
  }
  return named.size() > kMostNamed ? std::nullopt : std::optional(explanation_of(named));
}

// A NaN from a gap does not say which stride or offset led there, but may say of which input.
std::string suggest_misread_inputs(const Candidates& found, const Problem& problem,
                                   const Comparison& comparison) {
  const auto is_far = [](const StagedTensor& input) { return input.allocation().bytes > INT32_MAX; };
  const auto shows_a_gap = [](const ComparedOutput& output) {
    const std::optional<Pattern> values = output.wrong.empty() ? std::nullopt : special_values(output);
    return values &&
           (values->name == "poison" || (values->name == "nan" && output.wrong.size() < output.got.size()));
  };
  if (std::ranges::any_of(problem.inputs, is_far) || std::ranges::none_of(comparison, shows_a_gap)) return "";
  std::vector<std::string> inputs;
  for (const Hypothesis* rival : found.rivals) {
    if (rival->misreads && !rival->input.empty() && std::ranges::count(inputs, rival->input) == 0)
      inputs.push_back(rival->input);
  }
  if (inputs.empty()) return "";
  return fmt::format("Reading {} with a wrong stride or offset would give just these NaNs.",
                     fmt::join(inputs, " or "));
}

Explanation explain_with_sums(const Candidates& found, Explanation cause, const Problem& problem,
                              const Comparison& comparison, const Deadline& deadline) {
  const std::optional<NarrowSum> sum = find_narrow_sum(problem, comparison, deadline);
  // An untried mistake might give the values that a narrow sum only allows.
  const bool may_name = sum && (!found.is_cut_short || sum->sign == NarrowSum::Sign::stall);
  if (const std::optional<Explanation> named = may_name ? name_narrow_sum(*sum, found) : std::nullopt)
    return *named;
  if (!cause.id.empty()) return cause;
  // It has no `source`, which would end the search of conform.check for inputs that show more.
  const std::optional<Hypothesis> hint = sum ? sum->hypothesis : find_overflow(problem, comparison, deadline);
  if (hint && (found.hints.empty() || found.hints.front()->id() != hint->id() || cause.sentence.empty()))
    cause.sentence += cause.sentence.empty() ? hint->as_possible() : " Another: " + hint->sentence();
  return cause;
}

}  // namespace

Explanation name_cause(const Candidates& found, const Problem& problem, const Comparison& comparison,
                       const Deadline& deadline) {
  Explanation cause =
      found.is_sure || !found.is_cut_short ? explain_by_mistakes(found, comparison) : Explanation{};
  if (found.is_sure || (found.fits.empty() && !cause.id.empty())) return cause;
  if (cause.id.empty()) {
    if (std::string misread = suggest_misread_inputs(found, problem, comparison); !misread.empty())
      return {.sentence = std::move(misread)};
  }
  try {
    return explain_with_sums(found, cause, problem, comparison, deadline);
  } catch (const OutOfTime&) {
    return cause;
  }
}

}  // namespace conform
