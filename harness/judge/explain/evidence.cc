#include "harness/judge/explain/evidence.h"

#include <atomic>
#include <cmath>
#include <mutex>

namespace conform {
namespace {

constexpr double kLeastBits = 20;
constexpr double kNotableBits = 5;
constexpr int64_t kFewestRare = 4;
// To how many bits a mutation must give the size of the error: at all, and where it is one factor.
constexpr int kLeastMatchBits = 5;
constexpr int kLeastMatchBitsOfMany = 8;
constexpr int kFactorBits = 8;
constexpr int kFactorBitsOfMany = 12;

}  // namespace

void Evidence::add(const ComparedOutput& output, size_t position, const Judged& predicted) {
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
  // Whatever loses a NaN gives some number in its place.
  if (!is_telling(got) || error < width || std::isnan(right)) return;
  const auto count = static_cast<double>(output.got.size());
  // Which element is wrong, and by how much. Moved data can only be one of the tensor's few values.
  const double bits =
      std::log2((counts_places_ ? count / static_cast<double>(output.wrong.size()) : 1) *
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

bool Evidence::is_enough() const {
  return std::min(by_value_.total(), by_factor_.total()) >= kLeastBits &&
         (counts_places_ || predicted_ - untelling_ >= kFewestRare);
}

bool Evidence::is_notable() const { return predicted_ > 2 && by_value_.total() >= kNotableBits; }

// A formula has hundreds of mutations, and one of them may well fit within the bounds by chance. But many
// elements measure the size of an error far more closely than their bounds do.
Support Evidence::support_for(const Mistake& mistake, bool trusts_rare) const {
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

Weighed weigh(const Hypothesis& hypothesis, const Problem& problem, const Comparison& comparison,
              const Deadline& deadline, Scope scope) {
  Evidence evidence(!scope.only_wrong);
  std::atomic<bool> misses_wrong = false;
  std::mutex mutex;
  const auto receive = [&](size_t index, size_t first, std::span<const Judged> block) {
    deadline.check();
    if (scope.output.value_or(index) != index) return;
    const ComparedOutput& output = comparison[index];
    for (size_t i = 0; i < block.size(); ++i) {
      if (!block[i].passes && !output.right[first + i].passes) misses_wrong = true;
    }
    if (misses_wrong || (!scope.only_wrong && !std::ranges::all_of(block, &Judged::passes))) throw Misfit();
    const std::lock_guard lock(mutex);
    for (size_t i = 0; i < block.size() && (!hypothesis.mistake.site.empty() || !evidence.is_enough()); ++i) {
      if (!output.right[first + i].passes) evidence.add(output, first + i, block[i]);
    }
  };
  deadline.check();
  try {
    const bool fits = is_possible([&] {
      MistakenProblem mistaken{problem.graph, problem.operands()};
      hypothesis.apply(mistaken);
      judge_by(mistaken.graph, mistaken.inputs, problem.precision(), problem, comparison, receive);
    });
    return fits ? Weighed{.evidence = evidence} : Weighed{};
  } catch (const Misfit&) {
    return {.may_fit_wrong = !misses_wrong};
  }
}

}  // namespace conform
