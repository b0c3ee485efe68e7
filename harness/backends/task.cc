#include "harness/backends/task.h"

#include <algorithm>

#include "harness/judge/judgement.h"
#include "harness/suite/case_inputs.h"
#include "harness/suite/inputs/generate.h"
#include "harness/suite/inputs/random.h"
#include "harness/suite/vary/typical_call.h"

namespace conform {
namespace {

// It has the case's key, so an input that the two calls describe alike has the same values.
void add_earlier_call(Task& task, const RunOptions& options) {
  const Case& call = *task.origin.after;
  const uint64_t key = stream_key(options.seed, task.origin.stream);
  Task earlier{{call.graph, call.inference, make_inputs(call, key, options.guard_bytes), task.tolerances},
               call,
               call.is_graph};
  task.room.resize(std::max(task.inputs.size(), earlier.inputs.size()));
  for (const std::vector<StagedTensor>* inputs : {&task.inputs, &earlier.inputs}) {
    for (size_t i = 0; i < inputs->size(); ++i) {
      if (first_in_allocation(*inputs, i) == i)
        task.room[i] = std::max(task.room[i], (*inputs)[i].allocation().bytes);
    }
  }
  earlier.room = task.room;
  task.earlier = std::make_shared<Task>(std::move(earlier));
}

}  // namespace

bool is_worth_repeating(int64_t bytes, const RunOptions& options) {
  constexpr int64_t kLargestRepeated = int64_t{4} << 20;
  return !options.single_call && bytes <= kLargestRepeated;
}

Task task_of(const Case& problem, const RunOptions& options) {
  Task task{problem_of(problem, options.seed, options.tolerances, options.guard_bytes), problem,
            problem.is_graph};
  // With no warm-up, which would come between the two and could wipe what the earlier call left.
  if (problem.after) add_earlier_call(task, options);
  // Variations go without too, so that their first call is judged: a kernel may tune or set up in it.
  if (problem.after || is_variation(problem) || problem.inference.refusal ||
      !is_worth_repeating(size_of(problem).dense, options) ||
      std::ranges::none_of(problem.inputs, depends_on_key))
    return task;
  // The warm-up inputs' bits depend on this word.
  const uint64_t key = derive_key(stream_key(options.seed, problem.stream), "decoy");
  task.warmup_inputs = make_inputs(problem, key, options.guard_bytes, task.inputs);
  return task;
}

bool check_reply(const Task& task, Reply reply, std::string reason, Result& result) {
  const std::optional<Refusal>& refusal = task.inference.refusal;
  if (reason.empty()) reason = "(no message)";
  if (reply == Reply::failed) throw BackendFault(FailureKind::error, "the backend failed: " + reason);
  if (reply == Reply::done && refusal)
    throw BackendFault(FailureKind::accepted_invalid, describe_accepted(*refusal));
  if (reply == Reply::invalid && !refusal)
    throw BackendFault(FailureKind::rejected_valid, "the backend rejected a valid call: " + reason);
  if (reply == Reply::unsupported) {
    result.status = Status::unsupported;
    result.message = std::move(reason);
    result.checks.clear();
  }
  return reply == Reply::done;
}

}  // namespace conform
