#include "harness/search/fuzz/campaign.h"

#include <algorithm>

#include "harness/run/scheduler.h"
#include "harness/search/fuzz/steering.h"
#include "harness/search/shrink/search.h"
#include "harness/system/errors.h"
#include "harness/system/installation.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

// Only a batch's problems and results are held at once. Each batch starts its workers again, and is steered
// by those before it.
constexpr int64_t kBatches = 4;
constexpr int64_t kSmallestBatch = 500;
constexpr int64_t kLargestBatch = 5'000;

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

}  // namespace

Campaign run_campaign(const ProblemGenerator& generator, int64_t count, const Backend& backend,
                      const RunOptions& options, const OnDrawn& on_drawn,
                      const std::function<void(const Campaign&)>& on_progress) {
  Campaign campaign;
  Steering steering(generator, stock_suite_directory() / "typical");
  const int64_t batch = std::clamp(ceil_div(count, kBatches), kSmallestBatch, kLargestBatch);
  for (int64_t first = 0; first < count && campaign.stopped_early.empty(); first += batch) {
    std::vector<Case> cases;
    try {
      const std::shared_ptr<void> limit = limit_threads(options.threads);
      cases = steering.draw(first, std::min(batch, count - first));
    } catch (const Interrupted&) {
      campaign.stopped_early = "it was interrupted";
      break;
    }
    std::map<std::string, int64_t> indices;
    for (const Case& problem : cases) indices.emplace(problem.id, first + std::ssize(indices));
    on_drawn(cases);
    Backends backends;
    backends.push_back(backend.clone());
    Run run;
    const auto on_result = [&](const Case& problem, Result& result) {
      record(problem, indices.at(problem.id), result, campaign);
      steering.observe(indices.at(problem.id), result);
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
