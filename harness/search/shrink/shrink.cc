#include "harness/search/shrink/shrink.h"

#include "harness/run/run_case.h"
#include "harness/search/shrink/passes.h"
#include "harness/search/shrink/symptom.h"
#include "harness/system/errors.h"
#include "harness/system/interrupts.h"
#include "harness/system/stopwatch.h"

namespace conform {
namespace {

constexpr int64_t kMostLiteral = 64;
constexpr int64_t kMostCropped = int64_t{1} << 18;

struct OutOfTime : std::exception {};

void shrink_structure(Search& search) {
  for (int64_t before = -1; before != search.steps();) {
    before = search.steps();
    for (const auto pass :
         {shrink_nodes, shrink_placements, shrink_named_axes, shrink_extents, shrink_options, shrink_axes})
      pass(search);
  }
}

// A fill keeps only the start of a shorter axis. Literal values can keep its end, and so close in on the
// few elements that a fault needs. They stay only if they end up short enough to read.
void crop_values(Search& search, uint64_t seed) {
  const Case with_fills = search.best();
  if (!pin_values(search, seed, kMostCropped)) return;
  shrink_structure(search);
  const int64_t total = element_total(search.best());
  if (total > 4 * kMostLiteral && total == element_total(with_fills)) search.restore(with_fills);
}

void run_passes(Search& search, uint64_t seed) {
  shrink_earlier_call(search);
  // An expected fusion is right only for the graph, shapes and strides that it was written for.
  const bool may_restructure = !search.best().plan;
  if (may_restructure) shrink_structure(search);
  shrink_fills(search);
  if (may_restructure) {
    shrink_structure(search);
    crop_values(search, seed);
  }
  pin_values(search, seed, kMostLiteral);
  shrink_literals(search, kMostLiteral);
  if (may_restructure) shrink_structure(search);
}

class Shrinker {
 public:
  Shrinker(const Case& problem, const Result& failure, const Tester& test, const ShrinkSettings& settings)
      : test_(test), settings_(settings), symptom_(symptom_of(problem, failure)), start_{problem, failure} {
    start_.problem.known_outputs.clear();
    if (symptom_.kind != FailureKind::plan) start_.problem.plan.reset();
  }

  // Starting a process is slow, so the runs share one. But a cache or a damaged heap can then fail a case
  // that passes alone, and if the search ends on such a case, a second confirms each of its steps.
  Shrunk run() {
    try {
      if (search() && !fails(best_.problem, {})) {
        start_.depends_on_history = true;
        search();
      }
    } catch (const Interrupted&) {
      best_.end = Shrunk::End::interrupted;
    }
    best_.runs = runs_;
    return best_;
  }

 private:
  bool fails(const Case& candidate, TestMode mode) {
    ++runs_;
    Result result = test_(candidate, mode);
    if (!shows(candidate, result, symptom_)) return false;
    if (mode.is_fresh || !start_.depends_on_history) best_.result = std::move(result);
    return true;
  }

  bool takes_step(const Case& candidate) {
    // While the fault may need the earlier call, what other tests left in a cache would hide or fake it.
    const bool is_fresh = best_.problem.after != nullptr;
    if (!fails(candidate, {.explains = !symptom_.causes.empty(), .is_fresh = is_fresh})) return false;
    if (start_.depends_on_history && !is_fresh && !fails(candidate, {})) return false;
    best_.problem = candidate;
    if (settings_.on_step) settings_.on_step(candidate);
    return true;
  }

  // Whether it took a step.
  bool search() {
    best_ = start_;
    const auto keep_going = [&] {
      if (interrupt_requested()) throw Interrupted();
      if (stopwatch_.elapsed() >= settings_.seconds) throw OutOfTime();
    };
    Search search(start_.problem, [&](const Case& candidate) { return takes_step(candidate); }, keep_going);
    try {
      run_passes(search, settings_.seed);
    } catch (const OutOfTime&) {
      best_.end = Shrunk::End::out_of_time;
    }
    best_.problem = search.best();
    return search.steps() > 0;
  }

  const Tester& test_;
  const ShrinkSettings& settings_;
  const Symptom symptom_;
  const Stopwatch stopwatch_;
  Shrunk start_;
  Shrunk best_;
  int64_t runs_ = 0;
};

}  // namespace

Tester tester_of(const Backend& backend, const RunOptions& options) {
  return [&backend, options, clones = std::make_shared<Backends>()](const Case& problem, TestMode mode) {
    if (mode.is_fresh) clones->clear();
    if (clones->empty()) clones->push_back(backend.clone());
    RunOptions chosen = options;
    if (!mode.explains) chosen.explain_seconds = 0;
    Rechecks rechecks;
    return run_case(problem, *clones, chosen, mode.is_fresh ? &rechecks : nullptr).at(0);
  };
}

Shrunk shrink(const Case& problem, const Result& failure, const Tester& test,
              const ShrinkSettings& settings) {
  return Shrinker(problem, failure, test, settings).run();
}

}  // namespace conform
