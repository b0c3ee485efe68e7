#include "harness/run/recheck.h"

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/run/run_case.h"
#include "harness/suite/earlier_call.h"
#include "harness/suite/storage.h"
#include "harness/system/stopwatch.h"

namespace conform {
namespace {

constexpr int kMostTriesInVain = 2;
// In multiples of --explain, for each check on each backend.
constexpr double kMostTimeInAll = 6;
constexpr double kMostTimeInVain = 0.5;
constexpr double kMostTimeInVainAfterCall = 3;
// A second process takes memory that the scheduler has not set aside.
constexpr int64_t kLargestRechecked = int64_t{256} << 20;
constexpr size_t kMostNamed = 4;

Result run_again(const Task& task, Backend& backend, RunOptions options) {
  options.explain_seconds = 0;
  return std::move(call_and_judge(task, std::array{&backend}, options).front().result);
}

// What was found before still describes the wrong output, but as a cause it would mislead.
void set_cause(Result& result, std::string id, const std::string& sentence) {
  if (!result.cause_id.empty()) result.remarks.push_back("the output alone suggests: " + result.cause);
  result.cause = sentence;
  result.cause_line.clear();
  result.cause_id = std::move(id);
}

std::string in_words(std::vector<std::string> items, std::string_view last_joint) {
  if (items.size() > kMostNamed) {
    items.resize(kMostNamed);
    items.back() = "more";
  }
  const std::string last = items.back();
  items.pop_back();
  return items.empty() ? last : fmt::format("{}{}{}", fmt::join(items, ", "), last_joint, last);
}

bool blame_storage(const Rechecks::Failure& failure, const RunOptions& options) {
  Task apart = failure.task;
  for (std::vector<StagedTensor>* inputs : {&apart.inputs, &apart.warmup_inputs}) {
    for (StagedTensor& input : *inputs) input = input.apart(options.guard_bytes);
  }
  // The second run keeps an intermittent fault from passing for this one.
  if (run_again(apart, failure.backend, options).status != Status::pass ||
      run_again(failure.task, failure.backend, options).kind != failure.result.kind)
    return false;
  const Case& problem = failure.task.origin;
  std::vector<std::string> pairs;
  for (const std::vector<size_t>& members : storages_of(problem)) {
    for (size_t i = 1; i < members.size() && pairs.size() <= kMostNamed; ++i)
      pairs.push_back(describe_sharing(problem.inputs[members[i - 1]], problem.inputs[members[i]]));
  }
  set_cause(failure.result, "storage/shared",
            fmt::format("{} goes wrong when its inputs share memory: {}. It is right on the same values in "
                        "separate allocations.",
                        problem.op_name(), in_words(pairs, ", and ")));
  return true;
}

// Nothing unless it passed or failed as before: a process that did not start says nothing.
std::optional<bool> passes_in_fresh_process(const Task& task, const Rechecks::Failure& failure,
                                            const RunOptions& options) {
  const std::unique_ptr<Backend> fresh = failure.backend.fresh_copy();
  if (!fresh) return std::nullopt;
  const Result again = run_again(task, *fresh, options);
  if (again.status == Status::pass) return true;
  return again.kind == failure.result.kind ? std::optional(false) : std::nullopt;
}

void set_history_cause(const Rechecks::Failure& failure) {
  set_cause(
      failure.result, "history/earlier_cases",
      fmt::format("{} is right on this case in a fresh process, so its result depends on earlier calls, as "
                  "through a cache or a workspace, or is intermittent. Rerunning the case alone may not "
                  "reproduce it.",
                  failure.task.origin.op_name()));
}

bool blame_history(const Rechecks::Failure& failure, const RunOptions& options) {
  if (passes_in_fresh_process(failure.task, failure, options) != true) return false;
  set_history_cause(failure);
  return true;
}

bool blame_earlier_call(const Rechecks::Failure& failure, const RunOptions& options) {
  Task alone = failure.task;
  alone.earlier.reset();
  if (passes_in_fresh_process(alone, failure, options) != true) return false;
  // In a used process, some other call may have done the harm.
  if (failure.was_used && passes_in_fresh_process(failure.task, failure, options) != false) {
    set_history_cause(failure);
    return true;
  }
  std::vector<std::string> ids;
  std::vector<std::string> texts;
  for (const auto& [id, text] : differences_from_earlier_call(failure.task.origin)) {
    if (ids.size() < kMostNamed) ids.push_back(id);
    texts.push_back(text);
  }
  set_cause(
      failure.result,
      fmt::format("history/{}", ids.empty() ? "same_call" : fmt::to_string(fmt::join(ids, "+"))),
      fmt::format("{} reuses something from the previous call, which {}. It is right in a fresh process "
                  "without that call, so look for a cache whose key omits something, or a workspace that is "
                  "not cleared.",
                  failure.task.origin.op_name(),
                  texts.empty() ? "was the same" : "differed only in " + in_words(texts, " and ")));
  return true;
}

// A mistake that reproduces the output, and a crash or a refusal, have an explanation of their own.
bool may_be_history(const Result& result) {
  const bool is_wrong = result.kind == FailureKind::mismatch || result.kind == FailureKind::unwritten ||
                        result.kind == FailureKind::shape || result.kind == FailureKind::out_of_bounds;
  return is_wrong && (result.cause_id.empty() || result.cause_id.starts_with("pattern/"));
}

}  // namespace

bool is_found_by_recheck(std::string_view cause_id) {
  return cause_id.starts_with("history/") || cause_id.starts_with("storage/");
}

std::optional<bool> Rechecks::run_rationed(Check check, const Failure& failure, const RunOptions& options) {
  std::unique_lock lock(mutex_);
  Spent& spent = spent_[{failure.backend.spec().label, check}];
  int& tries_in_vain = spent.tries_in_vain[std::string(failure.task.origin.op_name())];
  const double most_in_vain = check == Check::earlier_call ? kMostTimeInVainAfterCall : kMostTimeInVain;
  if (tries_in_vain >= kMostTriesInVain || spent.seconds >= kMostTimeInAll * options.explain_seconds ||
      spent.seconds_in_vain >= most_in_vain * options.explain_seconds)
    return std::nullopt;
  lock.unlock();
  const Stopwatch stopwatch;
  constexpr std::array kByCheck = {blame_storage, blame_earlier_call, blame_history};
  const bool is_found = kByCheck.at(static_cast<size_t>(check))(failure, options);
  lock.lock();
  spent.seconds += stopwatch.elapsed();
  if (!is_found) {
    spent.seconds_in_vain += stopwatch.elapsed();
    ++tries_in_vain;
  }
  return is_found;
}

void Rechecks::find_cause(const Failure& failure, const RunOptions& options) {
  Result& result = failure.result;
  const Task& task = failure.task;
  if (options.explain_seconds <= 0 || !failure.backend.is_live() || result.kind == FailureKind::timeout ||
      size_of(task.origin).span > kLargestRechecked)
    return;
  if (task.earlier) {
    const std::optional<bool> is_found = run_rationed(Check::earlier_call, failure, options);
    if (!is_found)
      result.remarks.emplace_back("the call just before may be the cause; rerun this case alone to find out");
    if (is_found == true) return;
  }
  if (!storages_of(task.origin).empty()) {
    // Only these cost a process.
    const bool restarts = result.kind == FailureKind::crash || result.kind == FailureKind::error;
    if (restarts ? run_rationed(Check::storage, failure, options) == true : blame_storage(failure, options))
      return;
  }
  if (!task.earlier && failure.was_used && may_be_history(result))
    run_rationed(Check::history, failure, options);
}

}  // namespace conform
