// The results of a run. Every rendering is made from this alone.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reports/error_map.h"

namespace conform {

enum class Status { pass, fail, unsupported, xfail, xpass, inconclusive };

enum class FailureKind {
  mismatch,
  shape,
  unwritten,
  out_of_bounds,
  input_modified,
  nondeterministic,
  accepted_invalid,
  rejected_valid,
  plan,
  error,
  crash,
  timeout,
  aliased,
};

// What a baseline made of a result.
enum class BaselineOutcome {
  known_failure,       // The status is xfail.
  allowed_pass,        // pass: an entry expects a failure, but the case may pass.
  unexpected_pass,     // xpass.
  new_failure,         // fail: no entry matches.
  changed_kind,        // fail: the entry expects another kind.
  expired,             // fail: the entry is past its date.
  lost_support,        // unsupported, though it used to run. This too fails the run.
  known_inconclusive,  // inconclusive: an entry accepts that, so it does not fail the run.
  worse,               // fail: it is clearly worse than its entry records.
};

// A value as files spell it, and in plain words for people.
struct Label {
  std::string_view name;
  std::string_view text;
};

// In the order of the enumeration that the argument is of.
std::span<const Label> labels_like(Status status);
std::span<const Label> labels_like(FailureKind kind);
std::span<const Label> labels_like(BaselineOutcome outcome);
// For Judgement::checks.
std::span<const Label> check_labels();

template <class Value>
concept HasLabels = requires(Value value) { labels_like(value); };

std::string_view name_of(HasLabels auto value) { return labels_like(value)[static_cast<size_t>(value)].name; }
std::string_view label_of(HasLabels auto value) {
  return labels_like(value)[static_cast<size_t>(value)].text;
}

std::vector<std::string_view> names_like(HasLabels auto value) {
  std::vector<std::string_view> names;
  for (const Label& label : labels_like(value)) names.push_back(label.name);
  return names;
}

struct BaselineMatch {
  BaselineOutcome outcome = BaselineOutcome::known_failure;
  std::string message;  // A sentence on why this fails the run. Empty if it does not.
  std::string source;   // The entry's "file:line". This and the rest are empty for a new failure.
  std::string reason;
  std::string link;     // Any text: it need not be a URL.
  std::string expires;  // YYYY-MM-DD
};

// These add up to the case's whole time.
struct Seconds {
  double generate = 0;
  double reference = 0;
  double backend = 0;  // The backend's own calls and nothing else.
  double compare = 0;
};

// The numbers may be NaN or infinite.
struct WrongElement {
  std::vector<int64_t> index;
  double expected = 0;
  double actual = 0;
  double allowed = 0;         // The largest passing distance; 0 where the result must be exact.
  std::string expected_bits;  // In hex, where floats are compared bit for bit, and for an s64.
  std::string actual_bits;
  bool unwritten = false;  // `actual` is what the output was pre-filled with.
  // As in Judgement: neither the error nor the bound counts the final rounding, as `allowed` does.
  std::optional<double> budget_used;
};

// The wrong elements of one output.
struct Discrepancy {
  std::string output;
  std::string dtype;
  std::vector<int64_t> shape;
  int64_t wrong = 0;
  std::vector<WrongElement> worst;  // Worst first.
  std::optional<ErrorMap> map;
};

struct PlanNode {
  std::string name;
  std::string op;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  bool launched = false;
  int64_t scratch_bytes = 0;
  std::optional<bool> expected_kept;  // Set where the case expects something of this backend.

  [[nodiscard]] bool kept() const { return launched || scratch_bytes > 0; }
};

struct Plan {
  std::vector<PlanNode> nodes;
  std::string not_checked;  // Why some or all of the case's `expect.plan` does not apply to this backend.
};

// A fact about a call, by which failures may differ from passes. A value may be a whole number.
struct CaseTrait {
  std::string subject;
  std::string value;

  // "k is strided"
  [[nodiscard]] std::string text() const { return value.empty() ? subject : subject + " is " + value; }
  auto operator<=>(const CaseTrait&) const = default;
};

// What describes a case, on whichever backend it runs.
struct CaseInfo {
  std::string case_id;
  std::string op;     // "graph" for a graph.
  std::string dtype;  // The case's, else its first input's.
  std::string about;
  std::vector<std::string> tags;
  std::string source;                // "file:line"
  std::vector<std::string> problem;  // A line per input and per node, for people.
  std::vector<CaseTrait> traits;
  int64_t position = 0;  // Of the case among those selected, in all shards.
};

// What judging found. It needs no case and no backend: harness/judge gives one for plain tensors.
struct Judgement {
  Status status = Status::pass;
  std::optional<FailureKind> kind;
  std::string message;     // Why it is no pass. May have several lines.
  std::string cause;       // A sentence.
  std::string cause_id;    // The same for all failures with one cause, whatever their sentences' numbers.
  std::string cause_line;  // The line of a traced reference that the cause is in.
  std::vector<Discrepancy> discrepancies;
  std::vector<std::string> inconclusive_outputs;  // Not stored in files.
  std::vector<std::string> checks;                // The checks that applied.
  std::vector<std::string> remarks;               // Worth knowing, but no failure.
  std::string tolerance_override;                 // Set where the default rule did not judge this result.

  int64_t outputs_compared = 0;
  int64_t elements_compared = 0;
  int64_t elements_unjudged = 0;      // These have no finite bound.
  std::optional<double> budget_used;  // The worst element's error/bound. May be infinite.
  // About how far off an output could have been and still passed, as a share of its true value: that of the
  // loosest output. 0 where each had to be exact. May be infinite.
  std::optional<double> sharpness;
  Seconds seconds;
};

// How a backend ran a case.
struct Execution {
  std::string backend;  // As in BackendInfo::label.
  std::string note;     // The backend's word on which kernel ran.
  std::string log;      // The end of what the backend printed during a failed case.
  std::string digest;   // Of the outputs' bits.
  std::string node;     // In a graph run node by node, the first that went wrong.
  std::optional<Plan> plan;
  std::string model;  // Set if the call was one of a model's.
  std::string layer;  // Its module's dotted name, which is empty for the model's own.
};

// One case on one backend.
struct Result : CaseInfo, Judgement, Execution {
  std::string rerun;  // A shell command, already quoted. Set for failures and inconclusive results.
  std::string yaml;   // A case file with this case alone. Set for the same.
  std::optional<BaselineMatch> baseline;
};

struct BackendInfo {
  std::string label;  // As given to --backend, options included. Unique in a run.
  std::string name;
  std::string version;
  std::string device;
  std::string driver;
  std::map<std::string, std::string> options;
  std::vector<std::string> fusions;
  bool exact_plan = false;
  std::string unavailable;  // Why it could not be loaded, or empty.
  // Set if that is not all the run's, which was merged from runs that selected different cases.
  std::optional<int64_t> cases_selected;
  // A hash of each file of its code, under a name that does not depend on where the files lie.
  std::map<std::string, std::string> files;
};

struct Shard {
  int64_t index = 1;  // From 1.
  int64_t count = 1;
  int64_t cases_in_all = 0;  // Selected, over all the shards.
};

// The cases of one operator and one tier that a run left out for one reason.
struct Exclusion {
  std::string op;      // As in CaseInfo.
  std::string reason;  // The option that did it, without its dashes: "tier", "exclude-tag".
  std::string tier;
  int64_t cases = 0;
  int64_t varied_calls = 0;  // Typical calls whose variations were left out too, and are not in `cases`.
};

// An entry of a baseline, or one of its patterns.
struct BaselineNote {
  std::string source;  // "file:line"
  std::string text;    // What it names: "matmul/* on torch".
  std::string reason;
  std::string link;
  std::string expires;
};

// A baseline that a run was held to.
struct BaselineUse {
  std::string path;
  std::string hash;                     // Of what it says, however it is written.
  std::vector<std::string> backends;    // The labels of those that it judged.
  std::vector<BaselineNote> unmatched;  // Match no result: stale, or for cases that were not selected.
  std::vector<BaselineNote> lost;       // Those, and lines of support, whose cases the suite does not have.
  std::vector<BaselineNote> expired;    // Each fails the run.
  // Backends with unsupported cases that it has no record of support for, though it has one for others.
  // Each fails the run, since a changed label would otherwise hide every loss.
  std::vector<std::string> unrecorded_backends;
  int64_t newly_supported = 0;  // Results that ran, and that its record of support lacks.
};

// Whether a run passed. harness/gate decides it, and the reports only show it.
struct Verdict {
  bool passed = false;
  bool complete = false;                // Every selected case has a result on every backend.
  std::vector<std::string> reasons;     // Why it failed.
  std::vector<size_t> failing_results;  // Those that fail it, as rising indices into Run::results.
  bool has_other_reasons = false;       // It would fail even without those.
};

struct Run {
  std::string conform_version;
  std::string command;  // Already quoted for a shell.
  std::string started;  // ISO 8601, UTC.
  uint64_t seed = 0;
  std::string tier;
  std::string tolerance;   // "budget", "torch" or a file's path.
  std::string tolerances;  // The values themselves, as the text of a tolerance file.
  std::string suite_hash;  // Of the selected cases of all shards, wherever their files lie.
  double timeout_seconds = 0;
  int64_t guard_bytes = 0;
  bool single_call = false;
  bool deterministic = false;
  bool allow_inconclusive = false;     // Inconclusive results do not fail the run.
  std::optional<Shard> shard;          // Set if this is one part of a run.
  std::vector<BaselineUse> baselines;  // At most one, unless backends from several runs were merged.
  std::vector<BackendInfo> backends;
  int64_t cases_selected = 0;                // Of a shard, its own.
  int64_t cases_excluded = 0;                // By the tier, filters and tags.
  std::vector<Exclusion> exclusions;         // The same cases. Older files lack this and the next.
  std::vector<std::string> base_commands;    // `command`, or each merged one, with no selection or output.
  std::vector<std::string> partly_selected;  // The names of which some cases were selected and some not.
  // The names of which any case was left out. Not set where the rest of the suite is unknown.
  std::optional<std::vector<std::string>> excluded_names;
  std::string stopped_early;  // Why not every selected case ran, or empty.
  bool interrupted = false;   // By a signal, or because conform itself failed.
  double seconds = 0;
  std::vector<Result> results;  // In case order, then backend order.
  Verdict verdict;
};

// Whatever a baseline made of it.
inline bool has_passed(const Result& result) {
  return result.status == Status::pass || result.status == Status::xpass;
}
inline bool has_failed(const Result& result) {
  return result.status == Status::fail || result.status == Status::xfail;
}

inline bool has_outcome(const Result& result, BaselineOutcome outcome) {
  return result.baseline && result.baseline->outcome == outcome;
}

// A failure that no baseline knows, or a pass or an unsupported case where the baseline expects otherwise.
inline bool is_unexpected(const Result& result) {
  return result.status == Status::fail || result.status == Status::xpass ||
         has_outcome(result, BaselineOutcome::lost_support);
}

inline bool is_new_inconclusive(const Result& result) {
  return result.status == Status::inconclusive && !has_outcome(result, BaselineOutcome::known_inconclusive);
}

}  // namespace conform
