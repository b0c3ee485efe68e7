// Whatever computes a Task: a worker process, or a folder of outputs computed elsewhere.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/backends/backend_spec.h"
#include "harness/backends/task.h"
#include "harness/suite/case.h"

namespace conform {

// Use it from one thread at a time.
class Backend {
 public:
  virtual ~Backend() = default;

  // The label and the options.
  [[nodiscard]] virtual const BackendSpec& spec() const = 0;
  // The same backend for another job, not started. Clones take the devices of `device=0+1+2` in turn.
  [[nodiscard]] virtual std::unique_ptr<Backend> clone() const = 0;
  // The same on the same device, for a process that no call has touched. Null if it cannot have one.
  [[nodiscard]] virtual std::unique_ptr<Backend> fresh_copy() const { return nullptr; }
  // Whether it computes when it is called, and so can be given calls that no case spells out.
  [[nodiscard]] virtual bool is_live() const { return true; }
  // Whether its process has answered a call.
  [[nodiscard]] virtual bool is_used() const { return false; }

  // Does nothing if it is started. Throws BackendUnavailable, InputError or Interrupted.
  virtual const Capabilities& start() = 0;
  // Why it will not be sent the case, if that is known without inputs. Precondition: started.
  virtual std::optional<std::string> undeclared_in(const Case& /*problem*/) { return std::nullopt; }
  // Precondition: started, and it takes graphs or the task has one node.
  virtual Response run(const Task& task, const RunOptions& options) = 0;
  // The outputs of the case's tasks are no longer needed.
  virtual void finish(const Case& /*problem*/) {}
  // The memory that it takes between cases, once started.
  [[nodiscard]] virtual int64_t idle_bytes() const { return 0; }
};

using Backends = std::vector<std::unique_ptr<Backend>>;

// Each once.
std::vector<const Operator*> operators_in(std::span<const Case> cases);

// Starts a backend that runs in a worker, for calls of these operators. Throws as open_backend does.
std::unique_ptr<Backend> open_backend_for(const std::string& text,
                                          const std::vector<const Operator*>& operators,
                                          const RunOptions& options);

// Starts the backend that `text` names, as after --backend, for a run of these cases. Throws
// BackendUnavailable, InputError or Interrupted.
std::unique_ptr<Backend> open_backend(const std::string& text, const std::vector<Case>& cases,
                                      const RunOptions& options);

// The same for several. One that crashes or hangs while loading is kept, unless all do, so that it costs only
// its own cases: its `start` throws BackendUnavailable at once.
Backends open_backends(const std::vector<std::string>& texts, const std::vector<Case>& cases,
                       const RunOptions& options);

}  // namespace conform
