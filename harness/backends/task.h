// What a backend is asked to compute, and what comes back.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "harness/backends/options.h"
#include "harness/backends/protocol.h"
#include "harness/judge/judge.h"
#include "harness/suite/case.h"

namespace conform {

// What memory starts as in place of poison, to show whether a kernel reads it.
struct Prefill {
  std::optional<uint32_t> outputs;
  bool zeroes_scratch = false;
};

// A case with its inputs made, or one node of it.
struct Task : Problem {
  const Case& origin;
  bool is_graph;  // The whole of a case that is written with `graph`.
  // The call to make just before, which is not judged. May be null.
  std::shared_ptr<const Task> earlier;
  // By input, the least room to give it, so that the two calls have theirs at the same addresses.
  std::vector<int64_t> room;
  Prefill prefill;
};

// It refers to the case.
Task task_of(const Case& problem, const RunOptions& options);

// Whether a task with this many bytes of elements is worth more than one call.
bool is_worth_repeating(int64_t bytes, const RunOptions& options);

struct Response {
  static Response unsupported(const std::string& reason) {
    return {{{}, {.status = Status::unsupported, .message = reason}}};
  }

  Result result;  // Of every check that needs no reference. Its CaseInfo is empty.
  // If the call is valid and has passed so far. They last until the backend's next task.
  std::optional<Outputs> outputs;
  // Those of the warm-up call, if all are in place. An autotuner's trial runs would have changed them.
  std::vector<TensorView> warmup_outputs;
  bool failed_earlier = false;  // In Task::earlier, so that the task itself was not run.
  // These two count only with `outputs`.
  std::vector<Overlap> overlaps;
  bool uses_scratch = false;
};

// Ends a backend's task as a failure.
struct BackendFault : std::runtime_error {
  BackendFault(FailureKind kind, const std::string& message) : std::runtime_error(message), kind(kind) {}
  FailureKind kind;
};

// Whether there are outputs to judge. Marks the result if the call is unsupported, and throws BackendFault
// if the reply is the wrong one. `reason` is the backend's.
bool check_reply(const Task& task, Reply reply, std::string reason, Result& result);

}  // namespace conform
