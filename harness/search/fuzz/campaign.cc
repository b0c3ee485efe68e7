#include "harness/search/fuzz/campaign.h"

#include <algorithm>

#include "harness/run/scheduler.h"
#include "harness/search/shrink/search.h"
#include "harness/system/errors.h"
#include "harness/system/interrupts.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

// Only a batch's problems and results are held at once. Each batch starts its workers again.
constexpr int64_t kBatch = 20'000;

void record(const Case& problem, int64_t index, const Result& result, Campaign& campaign) {
  FuzzCounts& counts = campaign.counts[result.op];
  ++campaign.done;
  campaign.elements_compared += result.elements_compared;
  if (result.status == Status::fail) {
    ++counts.failed;
    campaign.failures.push_back({index, problem, result});
    campaign.failures.back().result.discrepancies.clear();
  } else if (result.status == Status::unsupported) {
    ++counts.unsupported;
  } else if (result.status == Status::inconclusive) {
    ++campaign.inconclusive;
  } else {
    ++(problem.inference.refusal ? counts.rejected : counts.passed);
  }
}

// Throws Interrupted.
std::vector<Case> draw_batch(const ProblemGenerator& generator, int64_t first, int64_t count, int jobs) {
  const std::shared_ptr<void> limit = limit_threads(jobs);
  std::vector<Case> cases(static_cast<size_t>(count));
  parallel_chunks(count, 1, [&](int64_t i, int64_t /*count*/) {
    if (interrupt_requested()) throw Interrupted();
    cases[static_cast<size_t>(i)] = generator.problem(first + i);
  });
  return cases;
}

}  // namespace

Campaign run_campaign(const ProblemGenerator& generator, int64_t count, const Backend& backend,
                      const RunOptions& options, const std::function<void(const Campaign&)>& on_progress) {
  Campaign campaign;
  for (int64_t first = 0; first < count && campaign.stopped_early.empty(); first += kBatch) {
    std::vector<Case> cases;
    try {
      cases = draw_batch(generator, first, std::min(kBatch, count - first), options.jobs);
    } catch (const Interrupted&) {
      campaign.stopped_early = "it was interrupted";
      break;
    }
    std::map<std::string, int64_t> indices;
    for (const Case& problem : cases) indices.emplace(problem.id, first + std::ssize(indices));
    Backends backends;
    backends.push_back(backend.clone());
    Run run;
    const auto on_result = [&](const Case& problem, Result& result) {
      record(problem, indices.at(problem.id), result, campaign);
      on_progress(campaign);
    };
    run_cases(cases, std::move(backends), options, on_result, run);
    campaign.stopped_early = run.stopped_early;
  }
  std::ranges::sort(campaign.failures, {},
                    [](const FuzzFailure& f) { return std::pair(element_total(f.problem), f.index); });
  return campaign;
}

}  // namespace conform
