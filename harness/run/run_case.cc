#include "harness/run/run_case.h"

#include "harness/backends/fusion_check.h"
#include "harness/judge/judgement.h"
#include "harness/run/early_reads.h"
#include "harness/run/node_by_node.h"
#include "harness/run/shared_memory.h"
#include "harness/run/traits.h"
#include "harness/system/errors.h"
#include "harness/system/stopwatch.h"

namespace conform {
namespace {

CaseInfo info_of(const Case& problem) {
  return {.case_id = problem.id,
          .op = std::string(problem.op_name()),
          .dtype = std::string(name_of(problem.dtype)),
          .about = problem.about,
          .tags = problem.tags,
          .source = problem.location.file_and_line(),
          .problem = describe(problem),
          .traits = traits_of(problem)};
}

Response call_backend(const Task& task, Backend& backend, const Capabilities& capabilities,
                      const RunOptions& options) {
  return task.is_graph && !capabilities.takes_graphs ? Response{run_node_by_node(task, backend, options)}
                                                     : backend.run(task, options);
}

// Whatever it returns will do, but not the loss of the process that was to remember it.
void make_earlier_call(const Task& earlier, Backend& backend, RunOptions options, Response& response) {
  options.single_call = true;
  options.deterministic = false;
  options.explain_seconds = 0;
  Result result = call_backend(earlier, backend, backend.start(), options).result;
  if (result.kind != FailureKind::crash && result.kind != FailureKind::timeout &&
      result.kind != FailureKind::error)
    return;
  // The message stays the backend's, so that it is grouped with the same failure in other cases' own calls.
  fail(response.result, result.kind.value_or(FailureKind::error), std::move(result.message));
  response.result.remarks.emplace_back("It failed in the call just before the case's own.");
  response.result.cause = std::move(result.cause);
  response.result.log = std::move(result.log);
  response.failed_earlier = true;
}

// Only a failure counts, since its inputs are not the case's.
void judge_warmup(const Task& task, Response& response) {
  if (response.warmup_outputs.empty() || response.result.status != Status::pass || !task.unpoisoned.empty())
    return;
  const Problem warmup{task.graph, task.inference, task.warmup_inputs, task.tolerances, task.case_tolerance};
  const Outputs outputs{response.warmup_outputs};
  Judgement judgement = judge(warmup, {&outputs, 1}, {.explain_seconds = 0}).front();
  if (judgement.status != Status::fail) return;
  judgement.cause_id = "history/first_call";
  judgement.cause =
      "The first call in place is wrong, and the next, on other values, is right. An autotuner that runs "
      "its trials on the caller's memory does that.";
  add_part(response.result, judgement);
  response.outputs.reset();
}

// Such a case needs no inputs.
std::optional<std::vector<Result>> unsupported_by_all(const Case& problem, const CaseInfo& info,
                                                      const Backends& backends) {
  std::vector<Result> results;
  for (const std::unique_ptr<Backend>& backend : backends) {
    const std::optional<std::string> reason =
        backend->is_used() && !problem.is_graph ? backend->undeclared_in(problem) : std::nullopt;
    if (!reason) return std::nullopt;
    Result& result = results.emplace_back(Response::unsupported(*reason).result);
    static_cast<CaseInfo&>(result) = info;
    result.backend = backend->spec().label;
  }
  return results;
}

}  // namespace

std::vector<Response> call_and_judge(const Task& task, std::span<Backend* const> backends,
                                     const RunOptions& options) {
  std::vector<Response> responses(backends.size());
  std::vector<const Capabilities*> capabilities(backends.size());
  std::vector<Outputs> outputs;
  for (size_t i = 0; i < backends.size(); ++i) {
    const Stopwatch stopwatch;
    try {
      if (task.earlier && backends[i]->is_live())
        make_earlier_call(*task.earlier, *backends[i], options, responses[i]);
      if (!responses[i].failed_earlier) capabilities[i] = &backends[i]->start();
    } catch (const BackendUnavailable& error) {
      // One that ran at the start of the run may still fail to come back after a crash.
      fail(responses[i].result, FailureKind::error, "the backend could not be started: " + error.reason);
    }
    const double starting = stopwatch.elapsed();
    if (capabilities[i] != nullptr)
      responses[i] = call_backend(task, *backends[i], *capabilities[i], options);
    responses[i].result.seconds.generate += starting;
    if (const std::optional<Outputs>& given = responses[i].outputs) outputs.push_back(*given);
  }

  const std::vector<Judgement> judgements =
      judge(task, outputs, {options.explain_seconds, options.deterministic});
  for (size_t i = 0, next = 0; i < backends.size(); ++i) {
    Result& result = responses[i].result;
    if (responses[i].outputs) add_part(result, judgements[next++]);
    judge_warmup(task, responses[i]);
    look_for_early_reads(task, *backends[i], options, responses[i]);
    if (responses[i].outputs && result.status != Status::fail) check_overlaps(task, responses[i]);
    const bool has_run = result.status == Status::pass || result.status == Status::inconclusive;
    if (task.is_graph && task.origin.plan && has_run)
      check_fusion(*task.origin.plan, *capabilities[i], result);
  }
  return responses;
}

void forget_comparisons(Judgement& judgement) {
  judgement.outputs_compared = 0;
  judgement.elements_compared = 0;
  judgement.budget_used.reset();
}

std::vector<Result> run_case(const Case& problem, const Backends& backends, const RunOptions& options,
                             Rechecks* rechecks) {
  const Stopwatch stopwatch;
  const CaseInfo info = info_of(problem);
  if (std::optional<std::vector<Result>> results = unsupported_by_all(problem, info, backends))
    return *results;
  const Task task = task_of(problem, options);
  const double generating = stopwatch.elapsed();

  std::vector<Backend*> called;
  std::vector<bool> was_used;
  for (const std::unique_ptr<Backend>& backend : backends) {
    called.push_back(backend.get());
    was_used.push_back(backend->is_used());
  }
  std::vector<Result> results;
  for (Response& response : call_and_judge(task, called, options)) {
    Backend& backend = *called[results.size()];
    Result& result = results.emplace_back(std::move(response.result));
    static_cast<CaseInfo&>(result) = info;
    result.backend = backend.spec().label;
    result.seconds.generate += generating;
    if (result.status == Status::inconclusive) forget_comparisons(result);
    if (result.status != Status::fail) result.log.clear();
    if (result.status == Status::fail && !response.failed_earlier && rechecks != nullptr) {
      const Stopwatch rechecking;
      rechecks->find_cause({task, backend, was_used[results.size() - 1], result}, options);
      result.seconds.compare += rechecking.elapsed();
    }
    backend.finish(problem);
  }
  // A derived case is known to be conclusive only under seed 0.
  const auto may_rerun = [](const Result& result) { return result.status != Status::fail; };
  if (problem.is_derived && options.seed != 0 &&
      std::ranges::count(results, Status::inconclusive, &Result::status) > 0 &&
      std::ranges::all_of(results, may_rerun) && std::ranges::all_of(backends, &Backend::is_live)) {
    RunOptions unseeded = options;
    unseeded.seed = 0;
    return run_case(problem, backends, unseeded, rechecks);
  }
  return results;
}

}  // namespace conform
