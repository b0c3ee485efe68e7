#include "harness/run/scheduler.h"

#include <algorithm>
#include <mutex>
#include <thread>

#include "harness/run/case_queue.h"
#include "harness/run/explain_ration.h"
#include "harness/system/errors.h"
#include "harness/system/interrupts.h"
#include "harness/system/memory_limit.h"
#include "references/tensor/parallel.h"
#include "reports/text.h"

namespace conform {
namespace {

// Cases under way may take half of the memory, and idle workers a quarter. A GPU has less than its host.
int64_t memory_for_cases() { return std::min(memory_limit() / 2, int64_t{16} << 30); }
int64_t memory_for_workers() { return memory_limit() / 4; }

std::vector<int64_t> costs_of(const std::vector<Case>& cases, int64_t backends) {
  std::vector<int64_t> costs;
  costs.reserve(cases.size());
  for (const Case& problem : cases) {
    const CaseSize size = size_of(problem);
    const auto capped = [](int64_t bytes) { return std::min(bytes, memory_for_cases()); };
    // Gaps cost the host nothing, but a device has to allocate them.
    costs.push_back(std::max((backends + 2) * capped(size.dense), (backends + 1) * capped(size.span)));
  }
  return costs;
}

// A thread's blocks take up to about 3 MB. All together should stay smaller than the case's tensors.
int64_t threads_for(const Case& problem) { return std::max<int64_t>(size_of(problem).dense >> 22, 8); }

void warn(const std::string& text) { fmt::print(stderr, "conform: {}\n", terminal_safe(text)); }

size_t count_jobs(const RunOptions& options, size_t cases, const Backends& backends) {
  const size_t wanted = std::min(static_cast<size_t>(options.jobs), cases);
  int64_t per_job = 1;
  for (const auto& backend : backends) per_job += backend->idle_bytes();
  const auto fitting = static_cast<size_t>(std::max<int64_t>(memory_for_workers() / per_job, 1));
  if (fitting < wanted)
    warn(fmt::format("--jobs is lowered to {} from {}, since there is no memory for more workers", fitting,
                     wanted));
  return std::min(wanted, fitting);
}

class Scheduler {
 public:
  Scheduler(const std::vector<Case>& cases, int64_t backends, const RunOptions& options,
            const std::function<void(const Case&, Result&)>& on_result, Run& run)
      : cases_(cases),
        options_(options),
        on_result_(on_result),
        run_(run),
        queue_(costs_of(cases, backends), memory_for_cases()),
        results_(cases.size()) {}

  void run(Backends backends) {
    jobs_ = count_jobs(options_, cases_.size(), backends);
    std::vector<Backends> clones(std::max<size_t>(jobs_, 1) - 1);
    for (Backends& own : clones) {
      for (const auto& backend : backends) own.push_back(backend->clone());
    }
    {
      std::vector<std::jthread> threads;
      for (Backends& own : clones) threads.emplace_back([&] { work(own); });
      work(backends);
    }
    for (std::vector<Result>& results : results_)
      std::ranges::move(results, std::back_inserter(run_.results));
  }

 private:
  void work(Backends& backends) {
    std::string activity;
    try {
      while (queue_.has_more()) {
        activity = "starting a backend";
        if (should_retire(backends)) break;
        const std::optional<size_t> index = queue_.take();
        if (!index) break;
        activity = cases_[*index].id;
        if (interrupt_requested()) throw Interrupted();
        const Case& problem = cases_[*index];
        with_threads(threads_for(problem), [&] {
          report(*index, run_case(problem, backends, ration_.options_for(problem, options_), &rechecks_));
        });
        queue_.finish(*index);
      }
    } catch (const Interrupted&) {
      stop("a signal stopped it", true);
    } catch (const std::exception& error) {
      stop(fmt::format("conform itself failed on {}: {}", activity, error.what()), true);
    }
    backends.clear();
  }

  // A job whose worker does not start would fail every case that it took, so it leaves them to the others.
  bool should_retire(const Backends& backends) {
    for (const auto& backend : backends) {
      try {
        backend->start();
      } catch (const BackendUnavailable& error) {
        if (retire_over(*backend, error)) return true;
      }
    }
    return false;
  }

  // The last job stays for the other backends' sake, and the backend is then unavailable to the whole run.
  bool retire_over(const Backend& backend, const BackendUnavailable& error) {
    const std::lock_guard lock(mutex_);
    const auto info = std::ranges::find(run_.backends, backend.spec().label, &BackendInfo::label);
    if (info != run_.backends.end() && !info->unavailable.empty()) return false;
    if (jobs_ > 1) {
      warn(fmt::format("continuing with one job fewer, since a worker of {} did not start: {}",
                       backend.spec().label, error.reason));
      --jobs_;
      return true;
    }
    if (info != run_.backends.end()) info->unavailable = error.reason;
    return false;
  }

  void report(size_t index, std::vector<Result> results) {
    if (std::ranges::count(results, Status::fail, &Result::status) > 0) ration_.count_failure(cases_[index]);
    std::unique_lock lock(mutex_);
    for (Result& result : results) on_result_(cases_[index], result);
    // Only now, since `on_result` may have found the failure in a baseline.
    const bool failed = std::ranges::any_of(results, is_unexpected);
    results_[index] = std::move(results);
    lock.unlock();
    if (failed && options_.fail_fast && index + 1 < cases_.size())
      stop("--fail-fast stopped it at the first failure", false);
  }

  void stop(const std::string& reason, bool interrupted) {
    queue_.stop();
    const std::lock_guard lock(mutex_);
    if (run_.interrupted) return;
    run_.stopped_early = reason;
    run_.interrupted = interrupted;
  }

  const std::vector<Case>& cases_;
  const RunOptions& options_;
  const std::function<void(const Case&, Result&)>& on_result_;
  Run& run_;
  CaseQueue queue_;
  Rechecks rechecks_;
  ExplainRation ration_;
  std::mutex mutex_;
  size_t jobs_ = 0;                           // Those that have not retired.
  std::vector<std::vector<Result>> results_;  // By case.
};

}  // namespace

void require_memory_for(const std::vector<Case>& cases, size_t backends) {
  const auto copies = static_cast<int64_t>(backends + 1);
  for (const Case& problem : cases) {
    const int64_t bytes = size_of(problem).dense;
    if (bytes <= memory_limit() / copies) continue;
    problem.location.fail(
        fmt::format("the case {} needs about {} MiB of memory, and conform may use {} MiB here", problem.id,
                    (bytes >> 20) * copies, memory_limit() >> 20));
  }
}

void run_cases(const std::vector<Case>& cases, Backends backends, const RunOptions& options,
               const std::function<void(const Case&, Result&)>& on_result, Run& run) {
  const std::shared_ptr<void> thread_limit = limit_threads(options.threads);
  Scheduler(cases, std::ssize(backends), options, on_result, run).run(std::move(backends));
}

}  // namespace conform
