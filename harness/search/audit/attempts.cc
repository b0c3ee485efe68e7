#include "harness/search/audit/attempts.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <map>
#include <mutex>

#include "harness/run/run_case.h"
#include "harness/search/audit/mutants.h"
#include "harness/system/errors.h"
#include "harness/system/interrupts.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

// The plain loops are slow, and hold several words for each element.
constexpr int64_t kLargestCase = int64_t{64} << 20;
constexpr int64_t kLargestSmallCase = int64_t{16} << 10;
// The outputs of a batch of variants wait together for one pass of the reference.
constexpr int64_t kBatchBytes = int64_t{256} << 20;

std::vector<Result> run_batch(const Case& problem, std::span<const Variant* const> variants,
                              AuditPlugin& plugin, RunOptions options) {
  Backends backends;
  for (const Variant* variant : variants) backends.push_back(plugin.backend(*variant));
  options.single_call = std::ranges::count(variants, Role::repeated_fault, &Variant::role) == 0;
  return run_case(problem, backends, options);
}

CaseAttempts try_case(const Case& problem, std::span<const Variant> variants, AuditPlugin& plugin,
                      const RunOptions& options) {
  const int64_t bytes = size_of(problem).dense;
  if (bytes > kLargestCase) return {.left_out = "its tensors hold over 64 MiB"};
  const Result baseline = run_batch(problem, std::vector{&kPlainVariant}, plugin, options).front();
  if (baseline.status == Status::unsupported) return {.left_out = baseline.message};

  CaseAttempts tried{.plain = attempt_of(kPlainVariant, baseline),
                     .plain_is_zeros = !is_reached(kZerosVariant, baseline.note),
                     .inconclusive = baseline.status == Status::inconclusive ? baseline.message : ""};
  std::vector<const Variant*> reached;
  for (const Variant& variant : variants) {
    if (has_operator(problem, variant) && is_reached(variant, baseline.note)) reached.push_back(&variant);
  }
  const auto batch_size = static_cast<size_t>(kBatchBytes / std::max<int64_t>(bytes, 1));
  for (size_t first = 0; first < reached.size(); first += batch_size) {
    const std::span batch = std::span(reached).subspan(first, std::min(batch_size, reached.size() - first));
    const std::vector<Result> results = run_batch(problem, batch, plugin, options);
    for (size_t i = 0; i < batch.size(); ++i) tried.attempts.push_back(attempt_of(*batch[i], results[i]));
  }
  return tried;
}

// Calls the body with each index and a plugin of its thread's own.
void in_parallel(size_t count, const RunOptions& options,
                 const std::function<void(size_t, AuditPlugin&)>& body) {
  const std::shared_ptr<void> thread_limit = limit_threads(options.threads);
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    try {
      AuditPlugin plugin(options.timeout_seconds);
      for (size_t index = next++; index < count; index = next++) {
        if (interrupt_requested()) throw Interrupted();
        body(index, plugin);
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> jobs(std::min(static_cast<size_t>(options.jobs), count));
  for (std::future<void>& job : jobs) job = std::async(std::launch::async, work);
  for (std::future<void>& job : jobs) job.get();
}

bool is_about_values(std::optional<FailureKind> kind) {
  return kind == FailureKind::mismatch || kind == FailureKind::nondeterministic;
}

}  // namespace

// A case that fails the plain implementation in the same way has not seen the fault. No fault hangs, so a
// timeout says only that the machine is busy.
bool catches(const Attempt& fault, const Attempt& plain) {
  if (!fault.failure || fault.failure == FailureKind::timeout) return false;
  return fault.failure != plain.failure &&
         !(is_about_values(fault.failure) && is_about_values(plain.failure));
}

bool has_operator(const Case& problem, const Variant& variant) {
  return variant.op.empty() || std::ranges::any_of(problem.graph.nodes, [&](const Node& node) {
           return node.op->name == variant.op &&
                  (variant.is_from_formula() ? node.op->file == variant.file : node.op->is_stock);
         });
}

std::vector<CaseAttempts> try_variants(const std::vector<Case>& cases, std::span<const Variant> variants,
                                       std::span<const Variant> catalogue, const RunOptions& options,
                                       const std::function<void()>& on_case) {
  RunOptions verdicts_only = options;
  verdicts_only.explain_seconds = 0;
  std::vector<CaseAttempts> tried(cases.size());
  std::mutex mutex;
  // Each round tries only the mutations that are not yet caught, so the cheap cases come first.
  std::array<std::vector<size_t>, 4> rounds;
  for (size_t i = 0; i < cases.size(); ++i) {
    const size_t cost =
        (size_of(cases[i]).dense > kLargestSmallCase ? 2 : 0) + (cases[i].tier > Tier::smoke ? 1 : 0);
    rounds.at(needs_mutations(cases[i], catalogue) ? cost : 0).push_back(i);
  }
  std::set<const Variant*> caught;
  for (const std::vector<size_t>& round : rounds) {
    in_parallel(round.size(), options, [&](size_t index, AuditPlugin& plugin) {
      const Case& problem = cases[round[index]];
      tried[round[index]] = needs_mutations(problem, catalogue)
                                ? try_mutations(problem, variants, caught, options)
                                : try_case(problem, variants, plugin, verdicts_only);
      const std::lock_guard lock(mutex);
      on_case();
    });
    for (const size_t index : round) {
      for (const Attempt& attempt : tried[index].attempts) {
        if (catches(attempt, tried[index].plain)) caught.insert(attempt.variant);
      }
    }
  }
  return tried;
}

void sample_causes(const std::vector<Case>& cases, int64_t most, const RunOptions& options,
                   std::vector<CaseAttempts>& tried) {
  using Sample = std::pair<const Case*, Attempt*>;
  std::map<const Variant*, std::vector<Sample>> by_fault;
  for (size_t i = 0; i < cases.size(); ++i) {
    for (Attempt& attempt : tried[i].attempts) {
      // The search for causes knows every mutation, so it would be no test of it.
      if (attempt.variant->is_fault() && !attempt.variant->is_from_formula() &&
          catches(attempt, tried[i].plain) && is_about_values(attempt.failure))
        by_fault[attempt.variant].emplace_back(&cases[i], &attempt);
    }
  }
  std::vector<Sample> samples;
  for (const auto& [fault, failures] : by_fault) {
    const size_t count = std::min(failures.size(), static_cast<size_t>(most));
    for (size_t i = 0; i < count; ++i)
      samples.push_back(failures[(2 * i + 1) * failures.size() / (2 * count)]);
  }
  in_parallel(samples.size(), options, [&](size_t index, AuditPlugin& plugin) {
    const auto [problem, attempt] = samples[index];
    const Result result = run_batch(*problem, std::vector{attempt->variant}, plugin, options).front();
    attempt->is_sampled = true;
    attempt->cause_id = result.cause_id;
    attempt->cause = result.cause;
  });
}

}  // namespace conform
