#include "harness/run/run_case.h"

#include "harness/backends/fusion_check.h"
#include "harness/judge/judgement.h"
#include "harness/run/node_by_node.h"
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

}  // namespace

std::vector<Response> call_and_judge(const Task& task, std::span<Backend* const> backends,
                                     const RunOptions& options) {
  std::vector<Response> responses(backends.size());
  std::vector<const Capabilities*> capabilities(backends.size());
  std::vector<Outputs> outputs;
  for (size_t i = 0; i < backends.size(); ++i) {
    const Stopwatch stopwatch;
    try {
      capabilities[i] = &backends[i]->start();
    } catch (const BackendUnavailable& error) {
      // One that ran at the start of the run may still fail to come back after a crash.
      fail(responses[i].result, FailureKind::error, "the backend could not be started: " + error.reason);
    }
    const double starting = stopwatch.elapsed();
    if (capabilities[i] != nullptr) {
      responses[i] = task.is_graph && !capabilities[i]->takes_graphs
                         ? Response{run_node_by_node(task, *backends[i], options)}
                         : backends[i]->run(task, options);
    }
    responses[i].result.seconds.generate += starting;
    if (const std::optional<Outputs>& given = responses[i].outputs) outputs.push_back(*given);
  }

  const std::vector<Judgement> judgements =
      judge(task, outputs, {options.explain_seconds, options.deterministic});
  for (size_t i = 0, next = 0; i < backends.size(); ++i) {
    Result& result = responses[i].result;
    if (responses[i].outputs) add_part(result, judgements[next++]);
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

std::vector<Result> run_case(const Case& problem, const Backends& backends, const RunOptions& options) {
  const Stopwatch stopwatch;
  const CaseInfo info = info_of(problem);
  const Task task = task_of(problem, options);
  const double generating = stopwatch.elapsed();

  std::vector<Backend*> called;
  for (const std::unique_ptr<Backend>& backend : backends) called.push_back(backend.get());
  std::vector<Result> results;
  for (Response& response : call_and_judge(task, called, options)) {
    Backend& backend = *called[results.size()];
    Result& result = results.emplace_back(std::move(response.result));
    static_cast<CaseInfo&>(result) = info;
    result.backend = backend.spec().label;
    result.seconds.generate += generating;
    if (result.status == Status::inconclusive) forget_comparisons(result);
    if (result.status != Status::fail) result.log.clear();
    backend.finish(problem);
  }
  return results;
}

}  // namespace conform
