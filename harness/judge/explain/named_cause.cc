// Weighs the evidence for each likely mistake.
#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/judge/explain/hypotheses.h"

namespace conform {
namespace {

constexpr double kLeastBits = 20;
constexpr int64_t kFewestRare = 4;
// To how many bits a mutation must give the size of the error: at all, and where it is one factor.
constexpr int kLeastMatchBits = 5;
constexpr int kLeastMatchBitsOfMany = 8;
constexpr int kFactorBits = 8;
constexpr int kFactorBitsOfMany = 12;
constexpr size_t kMostNamed = 3;

struct Misfit {};

// A mistake with weak support is named only along with every other that fits.
enum class Support : uint8_t { none, weak, enough };

// The sum over keys of the most bits that each was given.
class BitCount {
 public:
  void add(double key, double bits) {
    double& most = by_key_[key];
    total_ += std::max(bits - most, 0.0);
    most = std::max(most, bits);
  }
  [[nodiscard]] double total() const { return total_; }

 private:
  std::map<double, double> by_key_;
  double total_ = 0;
};

// How unlikely it is that a mistake gives the wrong elements by chance. Elements with one value count once,
// and so do those that the mistake scales by one factor.
class Evidence {
 public:
  void add(const ComparedOutput& output, size_t position, const Judged& predicted) {
    const double got = output.got[position];
    const double right = output.right[position].expected;
    // A mistake earns nothing where it only has a wider bound than the right answer.
    if (std::isinf(predicted.allowed) || predicted.expected == right ||
        std::abs(predicted.expected - right) <= predicted.allowed) {
      return;
    }
    ++predicted_;
    if (!is_telling(got)) ++untelling_;
    const double width = std::max(2.0 * predicted.allowed, output.step_at(got));
    const double error = std::abs(got - right);
    if (!is_telling(got) || error < width) return;
    const auto count = static_cast<double>(output.got.size());
    // Which element is wrong, and by how much. Moved data can only be one of the tensor's few values.
    const double bits =
        std::log2(count / static_cast<double>(output.wrong.size()) *
                  (output.is_moved ? count : 1 + std::fmin(error, 2 * std::abs(got) + width) / width));
    const bool has_factor =
        is_float(output.dtype) && !output.is_moved && is_telling(right) && predicted.allowed > 0;
    if (!is_enough()) {
      by_value_.add(got, bits);
      by_factor_.add(has_factor ? kF32.round(predicted.expected / right) : got, bits);
    }
    if (has_factor) {
      const double shift = (predicted.expected - right) / width;
      residuals_ += (got - predicted.expected) / width * shift;
      squares_ += shift * shift;
    }
  }

  [[nodiscard]] bool is_enough() const {
    return std::min(by_value_.total(), by_factor_.total()) >= kLeastBits;
  }
  [[nodiscard]] bool predicts_any() const { return predicted_ > 0; }

  // A formula has hundreds of mutations, and one of them may well fit within the bounds by chance. But many
  // elements measure the size of an error far more closely than their bounds do.
  [[nodiscard]] Support support_for(const Mistake& mistake, bool trusts_rare) const {
    const bool may_be_rare = mistake.is_rare && trusts_rare;
    if (mistake.site.empty())
      return is_enough() || (may_be_rare && predicted_ >= kFewestRare) ? Support::enough : Support::none;
    const auto matches = [&](int bits) { return std::abs(residuals_) <= std::ldexp(squares_, -bits); };
    if (!matches(mistake.is_one_of_many && !mistake.is_rare ? kLeastMatchBitsOfMany : kLeastMatchBits))
      return Support::none;
    if (is_enough()) return Support::enough;
    const bool has_factor = by_value_.total() >= kLeastBits && squares_ > 0 &&
                            matches(mistake.is_one_of_many ? kFactorBitsOfMany : kFactorBits);
    return has_factor || (may_be_rare && untelling_ >= kFewestRare) ? Support::weak : Support::none;
  }

 private:
  BitCount by_value_;
  BitCount by_factor_;
  int64_t predicted_ = 0;
  int64_t untelling_ = 0;
  // Their ratio is the least-squares share by which the errors exceed those that the mistake gives.
  double residuals_ = 0;
  double squares_ = 0;
};

// Nothing if some element is not what the mistake gives.
std::optional<Evidence> weigh(const Hypothesis& hypothesis, const Problem& problem,
                              const Comparison& comparison, const Deadline& deadline) {
  Evidence evidence;
  std::mutex mutex;
  const auto receive = [&](size_t index, size_t first, std::span<const Judged> block) {
    if (!std::ranges::all_of(block, &Judged::passes)) throw Misfit();
    deadline.check();
    const ComparedOutput& output = comparison[index];
    const std::lock_guard lock(mutex);
    for (size_t i = 0; i < block.size() && (!hypothesis.mistake.site.empty() || !evidence.is_enough()); ++i) {
      if (!output.right[first + i].passes) evidence.add(output, first + i, block[i]);
    }
  };
  try {
    const bool fits = is_possible([&] {
      MistakenProblem mistaken{problem.graph, problem.operands()};
      hypothesis.apply(mistaken);
      judge_by(mistaken.graph, mistaken.inputs, problem, comparison, receive);
    });
    return fits ? std::optional(evidence) : std::nullopt;
  } catch (const Misfit&) {
    return std::nullopt;
  }
}

// An output that is nothing but zeros or NaNs may come of a kernel that does nothing at all.
bool has_right_values(const Comparison& comparison) {
  return std::ranges::any_of(comparison, [](const ComparedOutput& output) {
    for (size_t i = 0; i < output.got.size(); ++i) {
      if (output.right[i].passes && is_telling(output.got[i])) return true;
    }
    return false;
  });
}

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

Explanation explanation_of(const std::vector<const Hypothesis*>& fits) {
  if (fits.size() == 1) return {fits.front()->id(), fits.front()->sentence()};
  std::vector<std::string> ids;
  std::string sentence = "One of these bugs, which this case cannot tell apart:";
  for (size_t i = 0; i < fits.size(); ++i) {
    if (std::ranges::count(ids, fits[i]->id()) == 0) ids.push_back(fits[i]->id());
    sentence += fmt::format(" ({}) {}", i + 1, fits[i]->sentence());
  }
  return {fmt::format("{}", fmt::join(ids, "|")), sentence};
}

}  // namespace

Explanation name_cause(const Failure& failure, const Comparison& comparison, const Deadline& deadline) {
  if (std::ranges::all_of(comparison, [](const ComparedOutput& output) { return output.wrong.empty(); }))
    return {};
  const bool trusts_rare = has_right_values(comparison);
  const std::vector<Hypothesis> hypotheses = hypotheses_for(failure);
  std::vector<const Hypothesis*> fits;
  std::vector<const Hypothesis*> rivals;  // They fit too, with less evidence.
  bool is_sure = false;
  const Hypothesis* hint = nullptr;
  for (const Hypothesis& hypothesis : hypotheses) {
    const Mistake& mistake = hypothesis.mistake;
    const auto is_the_same = [&](const Hypothesis* fit) {
      // A mistake on all inputs or at all nodes adds nothing to the same mistake at one.
      return fit->op == hypothesis.op && fit->mistake.id == mistake.id &&
             (hypothesis.is_combined ||
              (fit->input == hypothesis.input && fit->subject == hypothesis.subject &&
               fit->mistake.site == mistake.site));
    };
    if (std::ranges::any_of(fits, is_the_same)) continue;
    deadline.check();
    const std::optional<Evidence> evidence = weigh(hypothesis, failure.problem, comparison, deadline);
    if (!evidence) continue;
    if (mistake.is_hint) {
      if (hint == nullptr || mistake.truncates) hint = &hypothesis;
    } else if (const Support support = evidence->support_for(mistake, trusts_rare);
               support != Support::none) {
      is_sure = is_sure || support == Support::enough;
      fits.push_back(&hypothesis);
      std::erase_if(rivals, is_the_same);
    } else if (evidence->predicts_any() && std::ranges::none_of(rivals, is_the_same)) {
      rivals.push_back(&hypothesis);
      // An output that overflowed everywhere cannot prove why, but the first step that would is worth a look.
      if (hint == nullptr && !mistake.site.empty() && evidence->support_for(mistake, true) != Support::none)
        hint = &hypothesis;
    }
    if (fits.size() > kMostNamed) return {};
  }
  if (fits.empty() && hint == nullptr) return {};
  if (fits.empty() && hint->mistake.truncates && leans_toward_zero(comparison)) return explanation_of({hint});
  if (fits.empty())
    return {.sentence = "One possible cause: " + hint->sentence(), .source = hint->mistake.source};
  if (!is_sure) fits.insert(fits.end(), rivals.begin(), rivals.end());
  if (fits.size() > kMostNamed) return {};
  Explanation found = explanation_of(fits);
  found.source = fits.front()->mistake.source;
  found.is_stale =
      std::ranges::any_of(fits, [](const Hypothesis* fit) { return fit->mistake.id == kStaleId; });
  if (!is_sure) found.sentence += " The evidence is weak: another bug could give the same output here.";
  return found;
}

}  // namespace conform
