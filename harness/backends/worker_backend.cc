#include "harness/backends/worker_backend.h"

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "harness/backends/undeclared.h"
#include "harness/backends/worker_calls.h"
#include "harness/system/stopwatch.h"

namespace conform {
namespace {

// Fresh shared pages are costly, so an arena keeps this much between cases.
constexpr int64_t kKeptArenaBytes = int64_t{256} << 20;
constexpr int kStartAttempts = 3;
// A driver can take a moment to release what a killed worker held.
constexpr std::chrono::milliseconds kPauseBeforeRetry(300);

// What a backend and its clones have in common.
struct Family {
  BackendSpec spec;
  std::vector<BackendSpec> devices;
  double timeout_seconds = 0;
  std::string abandoned;  // Why none of them is to be started, or empty.
  std::atomic<size_t> members = 0;
};

class WorkerBackend : public Backend {
 public:
  explicit WorkerBackend(const std::shared_ptr<Family>& family)
      : WorkerBackend(family, family->devices[family->members++ % family->devices.size()]) {}
  WorkerBackend(std::shared_ptr<Family> family, const BackendSpec& device)
      : family_(std::move(family)),
        worker_(device, family_->timeout_seconds),
        abandoned_(family_->abandoned) {}

  [[nodiscard]] const BackendSpec& spec() const override { return family_->spec; }
  [[nodiscard]] std::unique_ptr<Backend> clone() const override {
    return std::make_unique<WorkerBackend>(family_);
  }
  [[nodiscard]] std::unique_ptr<Backend> fresh_copy() const override {
    return std::make_unique<WorkerBackend>(family_, worker_.spec());
  }
  [[nodiscard]] bool is_used() const override { return worker_.calls_answered() > 0; }

  void load() { worker_.start(); }

  // It has loaded before, so a failure may pass. One that lasts must not cost a timeout for every case.
  const Capabilities& start() override {
    for (int attempt = 1; abandoned_.empty(); ++attempt) {
      try {
        return worker_.start();
      } catch (const BackendUnavailable& error) {
        if (attempt == kStartAttempts) abandoned_ = error.reason;
      } catch (const InputError& error) {
        if (attempt == kStartAttempts) abandoned_ = error.what();
      }
      std::this_thread::sleep_for(kPauseBeforeRetry);
    }
    throw BackendUnavailable(spec().label, abandoned_);
  }

  std::optional<std::string> undeclared_in(const Case& problem) override {
    return first_undeclared(problem.graph, problem.inference, start(), worker_.spec());
  }

  Response run(const Task& task, const RunOptions& options) override {
    const bool is_fresh = !is_used();
    Response response = call_worker(worker_, task, options);
    Result& result = response.result;
    if (!is_fresh && result.kind == FailureKind::crash) retry_alone(task, options, result);
    if (family_->devices.size() > 1)
      result.note +=
          fmt::format("{}device={}", result.note.empty() ? "" : "; ", worker_.spec().options.at("device"));
    return response;
  }

  void finish(const Case& problem) override {
    if (size_of(problem).span > kKeptArenaBytes) worker_.arena().trim(kKeptArenaBytes);
  }

  [[nodiscard]] int64_t idle_bytes() const override { return worker_.private_bytes(); }

 private:
  // A backend that corrupts its own heap dies during some later case. That still fails the run, but the
  // result must not send the user after the wrong case.
  void retry_alone(const Task& task, const RunOptions& options, Result& crashed) {
    const Stopwatch stopwatch;
    try {
      start();
      if (call_worker(worker_, task, options).result.kind != FailureKind::crash) {
        crashed.cause =
            "The case did not crash when it was run again in a fresh process. Either an earlier case "
            "corrupted the backend's memory, or the crash is intermittent.";
      }
    } catch (const BackendUnavailable&) {  // NOLINT(bugprone-empty-catch): the next case reports it.
    }
    crashed.seconds.generate += stopwatch.elapsed();
  }

  std::shared_ptr<Family> family_;
  Worker worker_;
  std::string abandoned_;
};

std::shared_ptr<Family> family_of(const BackendSpec& spec) {
  auto family = std::make_shared<Family>();
  family->spec = spec;
  family->devices = split_by_device(spec);
  return family;
}

}  // namespace

std::unique_ptr<Backend> open_worker_backend(const BackendSpec& spec, double timeout_seconds) {
  const std::shared_ptr<Family> family = family_of(spec);
  family->timeout_seconds = timeout_seconds;
  for (size_t i = 1; i < family->devices.size(); ++i) Worker(family->devices[i], timeout_seconds).start();
  auto backend = std::make_unique<WorkerBackend>(family);
  backend->load();
  return backend;
}

std::unique_ptr<Backend> abandoned_backend(const BackendSpec& spec, const std::string& reason) {
  const std::shared_ptr<Family> family = family_of(spec);
  family->abandoned = reason;
  return std::make_unique<WorkerBackend>(family);
}

}  // namespace conform
