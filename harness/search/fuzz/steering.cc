#include "harness/search/fuzz/steering.h"

#include <algorithm>

#include "harness/suite/derive/valid.h"
#include "harness/suite/load/load_suite.h"
#include "harness/suite/vary/defined_call.h"
#include "harness/system/errors.h"
#include "harness/system/interrupts.h"
#include "references/tensor/parallel.h"

namespace conform {
namespace {

constexpr int kMostMixes = 8;

template <class Items>
const auto& any_of_items(const Items& items, Sampler& rng) {
  return *std::next(items.begin(), static_cast<ptrdiff_t>(rng.index(items.size())));
}

}  // namespace

Steering::Steering(const ProblemGenerator& generator, const std::string& stock) : generator_(generator) {
  const std::vector<const Operator*> operators = generator.operators();
  for (const Operator* op : operators) {
    std::optional<TypicalCall> call = op->is_stock ? std::nullopt : typical_call_of(plain_choices(*op));
    if (call) add(op->name, std::move(*call));
  }
  if (std::ranges::none_of(operators, &Operator::is_stock) && !generator.draws("graph")) return;
  for (TypicalCall& call : load_typical_calls(stock)) {
    const Case typical = call.make(call.typical());
    if (typical.is_graph ? generator.draws("graph")
                         : std::ranges::count(operators, typical.graph.nodes[0].op) > 0)
      add(typical.op_name(), std::move(call));
  }
}

void Steering::add(std::string_view op, TypicalCall call) {
  Subject& subject = subjects_[std::string(op)];
  subject.mixers.emplace_back(subject.calls.emplace_back(std::move(call)), /*is_fuzzing=*/true);
}

// Each kernel that the backend has named gets an equal share of half the draws, however seldom it ran.
std::optional<Mixer::Mixed> Steering::mix(Subject& subject, Sampler& rng, size_t& call) {
  if (subject.by_note.size() < 2 || rng.chance(50)) {
    call = rng.index(subject.calls.size());
    return subject.mixers[call].draw(rng);
  }
  const auto& [note, indices] = any_of_items(subject.by_note, rng);
  const Drawn& start = subject.drawn.at(any_of_items(indices, rng));
  call = start.call;
  return subject.mixers[call].draw(rng, &start.variation, note);
}

Case Steering::draw_one(int64_t index) {
  const ProblemGenerator::Slot slot = generator_.slot(index);
  const auto subject = subjects_.find(slot.op);
  if (subject == subjects_.end() || slot.number % 2 == 0) return generator_.problem(index);
  Sampler rng = seeded_sampler(slot.id, false);
  for (int tries = 0; tries < kMostMixes; ++tries) {
    size_t call = 0;
    std::optional<Mixer::Mixed> mixed = mix(subject->second, rng, call);
    if (!mixed || !generator_.adopt(slot, mixed->problem)) continue;
    subject->second.drawn.emplace(index, Drawn{call, std::move(mixed->variation)});
    return std::move(mixed->problem);
  }
  return generator_.problem(index);
}

std::vector<Case> Steering::draw(int64_t first, int64_t count) {
  // An operator's variations follow from one another. All else is drawn in parallel.
  std::map<std::string, std::vector<int64_t>> chains;
  for (int64_t index = first; index < first + count; ++index) {
    const ProblemGenerator::Slot slot = generator_.slot(index);
    chains[slot.number % 2 == 0 ? slot.id : std::string(slot.op)].push_back(index);
  }
  std::vector<std::vector<int64_t>> work;
  for (auto& [name, chain] : chains) work.push_back(std::move(chain));
  std::ranges::stable_sort(work, std::greater(), &std::vector<int64_t>::size);
  std::vector<Case> cases(static_cast<size_t>(count));
  parallel_chunks(std::ssize(work), 1, [&](int64_t i, int64_t /*count*/) {
    for (const int64_t index : work[static_cast<size_t>(i)]) {
      if (interrupt_requested()) throw Interrupted();
      cases[static_cast<size_t>(index - first)] = draw_one(index);
    }
  });
  return cases;
}

void Steering::observe(int64_t index, const Result& result) {
  const auto found = subjects_.find(generator_.slot(index).op);
  if (found == subjects_.end()) return;
  Subject& subject = found->second;
  if (result.status == Status::pass && !result.note.empty() && subject.drawn.contains(index)) {
    subject.by_note[result.note].insert(index);
  } else {
    subject.drawn.erase(index);
  }
}

}  // namespace conform
