// A backend in a process of its own, which lives across cases and is restarted when it is lost.
#pragma once

#include <optional>
#include <string>

#include "harness/backends/backend_spec.h"
#include "harness/backends/process.h"
#include "harness/backends/protocol.h"
#include "harness/memory/arena.h"
#include "harness/system/errors.h"

namespace conform {

// Something broke while the backend opened. It did not say that its device is absent.
struct OpenFailed : BackendUnavailable {
  using BackendUnavailable::BackendUnavailable;
};

// The backend is installed, but its worker crashed or hung while loading it.
struct LoadFailed : OpenFailed {
  using OpenFailed::OpenFailed;
};

// Use it from one thread at a time.
class Worker {
 public:
  Worker(BackendSpec spec, double timeout_seconds);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  [[nodiscard]] const BackendSpec& spec() const { return spec_; }
  Arena& arena() { return arena_; }

  // Starts the process unless it is running. Throws BackendUnavailable, InputError for a bad option, or
  // Interrupted.
  const Capabilities& start();
  // Precondition: started. Throws WorkerLost or Interrupted, and after either the process is gone. So it is
  // after a failed answer, unless it is shown to work, which may overwrite the arena.
  Answer call(const Call& call);

  // By the process that is running now.
  [[nodiscard]] int64_t calls_answered() const { return process_ ? calls_answered_ : 0; }
  [[nodiscard]] int64_t private_bytes() const { return process_ ? process_->private_bytes() : 0; }
  // The end of what the backend printed during the last call.
  [[nodiscard]] const std::string& log() const { return log_; }

 private:
  // A small call that the backend has completed, with its inputs' allocations as they were before it.
  struct GoodCall {
    Call call;
    std::vector<std::byte> inputs;
  };

  bool still_works(Health health);

  template <class Response, class Request>
  Response ask(const Request& request, double timeout_seconds);

  BackendSpec spec_;
  double timeout_seconds_;
  Arena arena_ = Arena::create();
  std::optional<WorkerProcess> process_;
  Capabilities capabilities_;
  int64_t calls_answered_ = 0;
  std::string log_;
  std::optional<GoodCall> good_call_;
};

}  // namespace conform
