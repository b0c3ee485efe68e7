#include "harness/gate/baseline/apply.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/gate/baseline/lost.h"
#include "harness/gate/fingerprint.h"

namespace conform {

void forget_baseline(Result& result) {
  if (result.status == Status::xfail) result.status = Status::fail;
  if (result.status == Status::xpass) result.status = Status::pass;
  result.baseline.reset();
}

BaselineJudge::BaselineJudge(Baseline baseline, std::string path, std::string today)
    : baseline_(std::move(baseline)), matcher_(baseline_), path_(std::move(path)), today_(std::move(today)) {}

void BaselineJudge::judge(Result& result) const {
  forget_baseline(result);
  const std::vector<EntryHit> hits = matcher_.entries_for(result);
  if (result.status == Status::unsupported) {
    result.baseline = judge_unsupported(result, hits);
  } else if (result.status == Status::pass) {
    result.baseline = judge_pass(deciding_a_pass(hits, baseline_));
  } else if (result.status == Status::inconclusive) {
    result.baseline = judge_inconclusive(hits);
  } else {
    result.baseline = judge_failure(result, deciding(hits));
  }
  if (!result.baseline) return;
  if (result.baseline->outcome == BaselineOutcome::known_failure) result.status = Status::xfail;
  if (result.baseline->outcome == BaselineOutcome::unexpected_pass) result.status = Status::xpass;
}

bool BaselineJudge::has_expired(const KnownFailure& entry) const {
  return !entry.expires.empty() && entry.expires < today_;
}

BaselineMatch BaselineJudge::match_with(const EntryHit& hit, BaselineOutcome outcome,
                                        std::string message) const {
  const KnownFailure& entry = baseline_.failures[hit.entry];
  return {outcome,      std::move(message), source_of(entry, hit.pattern),
          entry.reason, entry.link,         entry.expires};
}

BaselineMatch BaselineJudge::match_with_expired(const EntryHit& hit) const {
  return match_with(
      hit, BaselineOutcome::expired,
      fmt::format("Its entry in the baseline expired after {}.", baseline_.failures[hit.entry].expires));
}

BaselineMatch BaselineJudge::judge_severity(const Result& result, const std::vector<EntryHit>& hits) const {
  const Severity severity = severity_of(result);
  const EntryHit hit = deciding_severity(hits, baseline_, severity);
  const Severity& recorded = severity_at(hit, baseline_);
  const std::vector<std::string> outputs = worse_outputs(recorded, severity);
  if (outputs.empty()) return match_with(hit, BaselineOutcome::known_failure);
  return match_with(
      hit, BaselineOutcome::worse,
      fmt::format("This known failure got worse: {}.", contrast_outputs(recorded, severity, outputs)));
}

BaselineMatch BaselineJudge::judge_failure(const Result& result, const std::vector<EntryHit>& hits) const {
  if (hits.empty()) return {BaselineOutcome::new_failure, "The baseline does not list this failure."};
  const FailureKind kind = result.kind.value_or(FailureKind::error);
  std::vector<EntryHit> current;
  const EntryHit* expired = nullptr;
  for (const EntryHit& hit : hits) {
    const KnownFailure& entry = baseline_.failures[hit.entry];
    if (!accepts(entry, kind)) continue;
    if (has_expired(entry)) {
      expired = &hit;
    } else {
      current.push_back(hit);
    }
  }
  if (!current.empty()) return judge_severity(result, current);
  if (expired != nullptr) return match_with_expired(*expired);
  return match_with(
      hits.front(), BaselineOutcome::changed_kind,
      fmt::format("The baseline entry has `kind: {}`, but this failure has `kind: {}`.",
                  fmt::join(kind_names(baseline_.failures[hits.front().entry]), " or "), name_of(kind)));
}

std::optional<BaselineMatch> BaselineJudge::judge_pass(const std::vector<EntryHit>& hits) const {
  if (hits.empty()) return std::nullopt;
  for (const EntryHit& hit : hits) {
    if (baseline_.failures[hit.entry].may_pass) return match_with(hit, BaselineOutcome::allowed_pass);
  }
  const EntryHit hit = deciding(hits).front();
  return match_with(
      hit, BaselineOutcome::unexpected_pass,
      fmt::format("The baseline expects this to {}. Update it with --write-baseline, or set may_pass on "
                  "the entry if the case is flaky.",
                  expects_failure(baseline_.failures[hit.entry]) ? "fail" : "be inconclusive"));
}

// An entry for a failure has no say: the result neither bears it out nor refutes it.
std::optional<BaselineMatch> BaselineJudge::judge_inconclusive(const std::vector<EntryHit>& hits) const {
  std::optional<BaselineMatch> expired;
  for (const EntryHit& hit : hits) {
    const KnownFailure& entry = baseline_.failures[hit.entry];
    if (!entry.inconclusive) continue;
    if (!has_expired(entry)) return match_with(hit, BaselineOutcome::known_inconclusive);
    expired = match_with_expired(hit);
  }
  return expired;
}

// With no record of support, an entry for this very case still shows that it used to run.
std::optional<BaselineMatch> BaselineJudge::judge_unsupported(const Result& result,
                                                              const std::vector<EntryHit>& hits) const {
  const auto exact = std::ranges::find(hits, true, &EntryHit::is_exact);
  if (!matcher_.records_as_supported(result).value_or(exact != hits.end())) return std::nullopt;
  const std::string message = "This used to run, according to the baseline, and is now unsupported.";
  if (exact != hits.end()) return match_with(*exact, BaselineOutcome::lost_support, message);
  return BaselineMatch{BaselineOutcome::lost_support, message};
}

BaselineUse BaselineJudge::summarise(const Run& run, std::span<const std::string> selected) const {
  BaselineUse use{.path = path_, .hash = hash_of_text(render_baseline(baseline_, WithComments::no))};
  for (const BackendInfo& backend : run.backends) use.backends.push_back(backend.label);
  std::set<std::pair<size_t, size_t>> matched;
  for (const Result& result : run.results) {
    for (const EntryHit& hit : matcher_.entries_for(result)) matched.emplace(hit.entry, hit.pattern);
  }
  for (size_t index = 0; index < baseline_.failures.size(); ++index) {
    const KnownFailure& entry = baseline_.failures[index];
    const size_t patterns = std::max<size_t>(entry.cases.size(), 1);
    for (size_t pattern = 0; pattern < patterns; ++pattern) {
      if (!matched.contains({index, pattern})) use.unmatched.push_back(note_on(entry, pattern));
    }
    const auto is_its_backend = [&](const std::string& label) { return applies_to(entry, label); };
    if (has_expired(entry) && std::ranges::any_of(use.backends, is_its_backend))
      use.expired.push_back(note_on(entry, 0, patterns - 1));
  }
  use.lost = find_lost(baseline_, run, selected);
  count_support(run, use);
  return use;
}

void BaselineJudge::count_support(const Run& run, BaselineUse& use) const {
  if (baseline_.supported.empty()) return;
  std::set<std::string> unrecorded;
  for (const Result& result : run.results) {
    const std::optional<bool> recorded = matcher_.records_as_supported(result);
    if (result.status != Status::unsupported && !recorded.value_or(false)) ++use.newly_supported;
    if (result.status == Status::unsupported && !recorded) unrecorded.insert(result.backend);
  }
  use.unrecorded_backends.assign(unrecorded.begin(), unrecorded.end());
}

}  // namespace conform
