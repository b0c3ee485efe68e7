#include "reports/results.h"

#include <array>

namespace conform {
namespace {

constexpr auto kStatusLabels = std::to_array<Label>({
    {"pass", "passed"},
    {"fail", "failed"},
    {"unsupported", "unsupported"},
    {"xfail", "known to fail"},
    {"xpass", "passed unexpectedly"},
    {"inconclusive", "inconclusive"},
});
static_assert(kStatusLabels.size() == static_cast<size_t>(Status::inconclusive) + 1);

constexpr auto kKindLabels = std::to_array<Label>({
    {"mismatch", "wrong values"},
    {"shape", "wrong shape or dtype"},
    {"unwritten", "output not written"},
    {"out_of_bounds", "out-of-bounds write"},
    {"input_modified", "input modified"},
    {"nondeterministic", "nondeterministic"},
    {"accepted_invalid", "invalid call accepted"},
    {"rejected_valid", "valid call rejected"},
    {"plan", "fusion not as expected"},
    {"error", "backend error"},
    {"crash", "crash"},
    {"timeout", "timeout"},
    {"aliased", "output shares memory"},
});
static_assert(kKindLabels.size() == static_cast<size_t>(FailureKind::aliased) + 1);

constexpr auto kOutcomeLabels = std::to_array<Label>({
    {"known_failure", "Known failure"},
    {"allowed_pass", "Passed, which its baseline entry allows"},
    {"unexpected_pass", "Passed, but the baseline expects a failure"},
    {"new_failure", "New failure, not in the baseline"},
    {"changed_kind", "Fails in a different way than the baseline expects"},
    {"expired", "Its baseline entry has expired"},
    {"lost_support", "Used to run, and is now unsupported"},
    {"known_inconclusive", "Known to be inconclusive"},
    {"worse", "Known failure that got worse"},
});
static_assert(kOutcomeLabels.size() == static_cast<size_t>(BaselineOutcome::worse) + 1);

constexpr auto kCheckLabels = std::to_array<Label>({
    {"guards", "nothing is written out of bounds"},
    {"inputs", "the inputs are unchanged"},
    {"shape", "the outputs have the right shapes and dtypes"},
    {"values", "each element is within its error bound"},
    {"exact", "each element is exactly right"},
    {"rms", "the root-mean-square error is no more than rounding explains"},
    {"bias", "the rounding errors do not all lean one way"},
    {"stale", "the output does not depend on an earlier call"},
    {"repeat", "a second call gives the same output"},
    {"refusal", "the invalid call is rejected"},
    {"plan", "the graph's nodes are fused as expected"},
});

}  // namespace

std::span<const Label> labels_like(Status /*status*/) { return kStatusLabels; }
std::span<const Label> labels_like(FailureKind /*kind*/) { return kKindLabels; }
std::span<const Label> labels_like(BaselineOutcome /*outcome*/) { return kOutcomeLabels; }
std::span<const Label> check_labels() { return kCheckLabels; }

}  // namespace conform
