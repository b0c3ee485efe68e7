#include "harness/search/fuzz/generate.h"

#include <algorithm>
#include <map>

#include "harness/search/fuzz/draw.h"
#include "harness/suite/case_inputs.h"
#include "harness/suite/derive/valid.h"
#include "harness/suite/read_call.h"
#include "harness/suite/stock_operators.h"
#include "harness/suite/strict_tags.h"
#include "harness/suite/vary/mixer.h"
#include "harness/system/errors.h"
#include "references/operators/registry.h"
#include "references/tensor/suggest.h"

namespace conform {

ProblemGenerator::ProblemGenerator(const std::vector<std::string>& ops, uint64_t seed, bool conventions,
                                   FileOperators own, ToleranceTable tolerances)
    : own_(std::move(own)), tolerances_(std::move(tolerances)), seed_(seed), conventions_(conventions) {
  std::vector<std::string_view> known = operator_names(own_.by_name.get());
  known.emplace_back("graph");
  for (const std::string& op : ops) {
    if (std::ranges::count(known, op) == 0) throw InputError("--op: " + unknown_name("operator", op, known));
  }
  for (const std::string_view name : known) {
    const bool is_subject =
        own_.by_name->empty() || std::ranges::count(own_.subjects, name, &Operator::name) > 0;
    if (ops.empty() ? is_subject : std::ranges::count(ops, name) > 0) add_sources(name);
  }
  plan_round();
}

void ProblemGenerator::keep_listed(const std::vector<std::string>& listed) {
  std::erase_if(sources_, [&](const Source& source) {
    return source.op != nullptr && !source.op->needs_no_listing &&
           std::ranges::count(listed, source.name) == 0;
  });
  plan_round();
}

// Each source has one turn before any has two, so that a short run meets them all.
void ProblemGenerator::plan_round() {
  round_.clear();
  std::map<std::string_view, int64_t> turns;
  const auto weight_of = [](const Source& source) {
    return source.written != nullptr ? source.written->weight : 1;
  };
  for (int lap = 0; lap < weight_of(std::ranges::max(sources_, {}, weight_of)); ++lap) {
    for (size_t i = 0; i < sources_.size(); ++i) {
      if (lap < weight_of(sources_[i])) round_.push_back({i, turns[sources_[i].name]++});
    }
  }
}

void ProblemGenerator::add_sources(std::string_view name) {
  const auto own = own_.by_name->find(name);
  const Operator* op = own != own_.by_name->end() ? own->second.get() : find_operator(name);
  const size_t before = sources_.size();
  for (const ProblemSource& written : all_problem_sources()) {
    if (written.op == name && (op == nullptr || op->is_stock)) sources_.push_back({name, op, &written});
  }
  if (op != nullptr && sources_.size() == before) {
    sources_.push_back(
        {name, op, nullptr, std::async(std::launch::deferred, [op] { return plain_choices(*op); })});
    // A fault in a user's definition is reported before anything runs.
    if (!op->is_stock) sources_.back().plain.get();
  }
  // One file of findings could not hold both meanings of the name.
  for (const auto& [hiding, unused] : *own_.by_name) {
    if (op == nullptr && find_operator(hiding) != nullptr)
      throw InputError(fmt::format(
          "--op graph uses stock operators, but these files define their own '{}'; rename it", hiding));
  }
}

std::vector<const Operator*> ProblemGenerator::operators() const {
  std::vector<const Operator*> operators;
  for (const Source& source : sources_) {
    if (source.op != nullptr && std::ranges::count(operators, source.op) == 0) operators.push_back(source.op);
  }
  return operators;
}

bool ProblemGenerator::draws(std::string_view op) const {
  return std::ranges::count(sources_, op, &Source::name) > 0;
}

ProblemGenerator::Slot ProblemGenerator::slot(int64_t index) const {
  const Turn& turn = round_[static_cast<size_t>(index) % round_.size()];
  const std::string_view op = sources_[turn.source].name;
  const int64_t turns =
      std::ranges::count(round_, op, [&](const Turn& other) { return sources_[other.source].name; });
  const int64_t number = index / std::ssize(round_) * turns + turn.place;
  return {op, number, fmt::format("fuzz/{}/{}-{}", op, seed_, number)};
}

void ProblemGenerator::set_name(const std::string& id, Case& problem) const {
  problem.id = problem.name = problem.stream = id;
  problem.location = {std::make_shared<std::string>("fuzz"), 1, 1};
  problem.operators = own_.by_name;
}

bool ProblemGenerator::adopt(const Slot& slot, Case& problem) const {
  if (!conventions_ && std::ranges::count(problem.tags, "convention") > 0) return false;
  set_name(slot.id, problem);
  // A stock case says itself which inputs may make an output infinite.
  return is_conclusive(problem, std::ranges::count(problem.tags, "derived") > 0, 0, tolerances_);
}

Case ProblemGenerator::problem(int64_t index) const {
  const Source& source = sources_[round_[static_cast<size_t>(index) % round_.size()].source];
  const std::string id = slot(index).id;
  Sampler rng = seeded_sampler(id, conventions_);
  for (int draws = 1;; ++draws) {
    Case problem = source.written != nullptr ? draw_written(*source.written, rng)
                                             : draw_derived(source.plain.get(), rng);
    set_name(id, problem);
    if (conventions_ && has_any_float_bits(problem)) problem.tags.emplace_back(kNanPayloadTag);
    if (draws == kMostDraws || problem.inference.refusal) return problem;
    if (source.written != nullptr ? !assess(problem_of(problem, 0, tolerances_)).inconclusive
                                  : is_conclusive(problem, source.plain.get()[0].is_finite, 0, tolerances_))
      return problem;
  }
}

}  // namespace conform
