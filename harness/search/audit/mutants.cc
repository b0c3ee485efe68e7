#include "harness/search/audit/mutants.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>

#include "harness/judge/exact_outputs.h"
#include "harness/suite/additions.h"
#include "harness/suite/case_inputs.h"
#include "harness/system/errors.h"
#include "harness/system/interrupts.h"
#include "references/formula/mutations.h"
#include "references/formula/node_call.h"

namespace conform {
namespace {

// Each mutation costs a pass of the reference.
constexpr int64_t kLargestMutatedCase = int64_t{16} << 20;
constexpr size_t kMutationsPerBatch = 16;
// Two ways to compute one value in f64 differ by less than this share of the output's largest.
constexpr double kReferenceNoise = 1e-11;

// They are for what the first release had.
bool has_written_faults(const Case& problem, const Node& node, std::span<const Variant> catalogue) {
  const Operator& op = *node.op;
  return op.is_stock && std::ranges::count(catalogue, op.name, &Variant::op) > 0 &&
         additions_in({.nodes = {node}}, problem.inference).empty();
}

bool is_zeros(const ExactOutputs& outputs) {
  return std::ranges::all_of(outputs.rounded, [](const TensorView& output) {
    return std::ranges::all_of(TensorReader(output).all_values(), [](double x) { return x == 0; });
  });
}

// Before rounding, so that a change which the dtype hides still counts.
bool differs(const ExactOutputs& outputs, const ExactOutputs& right) {
  for (size_t output = 0; output < right.exact.size(); ++output) {
    double largest = 0;
    for (const double x : right.exact[output])
      largest = std::isfinite(x) ? std::max(largest, std::abs(x)) : largest;
    const auto are_alike = [noise = kReferenceNoise * largest](double a, double b) {
      return a == b || std::abs(a - b) <= noise || (std::isnan(a) && std::isnan(b));
    };
    if (!std::ranges::equal(outputs.exact[output], right.exact[output], are_alike)) return true;
  }
  return false;
}

bool has_same_bits(const TensorView& a, const TensorView& b) {
  return std::equal(a.data, a.data + a.desc.count() * size_of(a.desc.dtype), b.data);
}

// The case's graph with one mistake, at every node of its operator.
struct Mutant {
  const Variant* variant;
  Graph graph;
  std::deque<Operator> stand_ins;
};

std::deque<Mutant> mutants_of(const Case& problem, std::span<const Variant> variants,
                              const std::set<const Variant*>& caught) {
  std::map<std::pair<std::string, std::string>, const Variant*> chosen;
  for (const Variant& variant : variants) {
    if (variant.role == Role::mutation && !caught.contains(&variant))
      chosen[{variant.file, variant.name}] = &variant;
  }
  std::deque<Mutant> mutants;
  std::map<const Variant*, Mutant*> made;
  for (size_t index = 0; index < problem.graph.nodes.size(); ++index) {
    const Operator& op = *problem.graph.nodes[index].op;
    if (std::ranges::count(variants, op.file, &Variant::file) == 0) continue;
    const auto call =
        std::make_shared<NodeCall>(problem.graph.nodes[index], problem.inference, problem.inputs.size());
    for (const Mistake& mistake : faults_of(op, call->desc())) {
      const auto found = chosen.find({op.file, fmt::format("{}/{}", op.name, mistake.id)});
      if (found == chosen.end()) continue;
      Mutant*& mutant = made[found->second];
      if (mutant == nullptr) mutant = &mutants.emplace_back(Mutant{found->second, problem.graph});
      Operator& stand_in =
          mutant->stand_ins.emplace_back(Operator{.name = op.name, .reads_returned = op.reads_returned});
      stand_in.stand_in = [&op, call, mistake](const Evaluation& evaluation) {
        evaluate_mistake(op, mistake, call->desc(), evaluation);
      };
      mutant->graph.nodes[index].op = &stand_in;
    }
  }
  return mutants;
}

void judge_mutants(const Problem& asked, const ExactOutputs& right, const std::deque<Mutant>& mutants,
                   CaseAttempts& tried) {
  for (auto next = mutants.begin(); next != mutants.end();) {
    std::vector<Outputs> kernels;
    std::vector<std::pair<const Variant*, bool>> changes;
    for (; next != mutants.end() && kernels.size() < kMutationsPerBatch; ++next) {
      ExactOutputs outputs;
      // A mistake may leave nothing to judge, as when it takes an index out of range.
      if (!is_possible([&] { outputs = exact_outputs(asked, next->graph); })) continue;
      const bool is_changed = differs(outputs, right);
      if (!is_changed && std::ranges::equal(outputs.rounded, right.rounded, has_same_bits)) continue;
      kernels.push_back({outputs.rounded});
      changes.emplace_back(next->variant, is_changed);
    }
    if (kernels.empty()) break;
    const std::vector<Judgement> judgements = judge(asked, kernels, {.explain_seconds = 0});
    for (size_t i = 0; i < changes.size(); ++i) {
      const Attempt attempt = attempt_of(*changes[i].first, judgements[i]);
      if (changes[i].second || catches(attempt, tried.plain)) tried.attempts.push_back(attempt);
    }
  }
}

// By the nodes that have written faults, which test those branches.
void erase_branches_taken(const Case& problem, std::span<const Variant> catalogue,
                          std::vector<Variant>& variants) {
  for (const Node& node : problem.graph.nodes) {
    const Operator& op = *node.op;
    const auto is_its = [&](const Variant& variant) {
      return variant.role == Role::branch && variant.file == op.file;
    };
    if (problem.inference.refusal || std::ranges::none_of(variants, is_its) ||
        !has_written_faults(problem, node, catalogue))
      continue;
    for (const Branch& branch :
         branches_of(op, NodeCall(node, problem.inference, problem.inputs.size()).desc())) {
      const std::string name = fmt::format("{}/{}", op.name, branch.id);
      std::erase_if(variants, [&](const Variant& variant) {
        return branch.is_taken && is_its(variant) && variant.name == name;
      });
    }
  }
}

}  // namespace

bool needs_mutations(const Case& problem, std::span<const Variant> catalogue) {
  return std::ranges::any_of(problem.graph.nodes,
                             [&](const Node& node) { return !has_written_faults(problem, node, catalogue); });
}

std::vector<Variant> mutations_for(const std::vector<Case>& cases, std::span<const Variant> catalogue) {
  std::vector<Variant> variants;
  std::set<std::pair<std::string, std::string>> seen;
  std::set<std::pair<std::string, std::string>> taken;
  for (const Case& problem : cases) {
    if (interrupt_requested()) throw Interrupted();
    for (const Node& node : problem.graph.nodes) {
      const Operator& op = *node.op;
      if (problem.inference.refusal || has_written_faults(problem, node, catalogue)) continue;
      const auto add = [&](const std::string& id, const std::string& about, Role role) {
        Variant variant{.name = fmt::format("{}/{}", op.name, id),
                        .op = op.name,
                        .role = role,
                        .kind = id.substr(0, id.find_first_of(":@")),
                        .about = about,
                        .file = op.file};
        if (seen.emplace(op.file, variant.name).second) variants.push_back(std::move(variant));
      };
      const NodeCall call(node, problem.inference, problem.inputs.size());
      for (const Mistake& mistake : faults_of(op, call.desc()))
        add(mistake.id, fmt::format("{} {}.", op.name, mistake.what), Role::mutation);
      for (const Branch& branch : branches_of(op, call.desc())) {
        add(branch.id, branch.about, Role::branch);
        if (branch.is_taken) taken.emplace(op.file, fmt::format("{}/{}", op.name, branch.id));
      }
    }
  }
  std::erase_if(variants,
                [&](const Variant& variant) { return taken.contains({variant.file, variant.name}); });
  for (const Case& problem : cases) erase_branches_taken(problem, catalogue, variants);
  std::ranges::stable_sort(variants, {}, &Variant::name);
  return variants;
}

CaseAttempts try_mutations(const Case& problem, std::span<const Variant> variants,
                           const std::set<const Variant*>& caught, const RunOptions& options) {
  if (problem.inference.refusal) return {};
  if (size_of(problem).dense > kLargestMutatedCase) return {.left_out = "its tensors hold over 16 MiB"};
  const Problem asked = problem_of(problem, options.seed, options.tolerances);
  ExactOutputs right;
  if (!is_possible([&] { right = exact_outputs(asked, asked.graph); }))
    return {.left_out = "its input values break the operator's assumptions"};

  std::vector<Outputs> kernels = {{right.rounded}, {}};
  for (const TensorView& output : right.rounded) kernels[1].tensors.push_back(NewTensor(output.desc).view);
  const std::vector<Judgement> judgements = judge(asked, kernels, {.explain_seconds = 0});
  CaseAttempts tried{
      .plain = attempt_of(kExactVariant, judgements[0]),
      .plain_is_zeros = is_zeros(right),
      .inconclusive = judgements[0].status == Status::inconclusive ? judgements[0].message : ""};
  if (!tried.plain_is_zeros) tried.attempts.push_back(attempt_of(kZerosVariant, judgements[1]));
  judge_mutants(asked, right, mutants_of(problem, variants, caught), tried);
  return tried;
}

}  // namespace conform
