#include "harness/search/audit/mutants.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <map>
#include <set>

#include "harness/suite/case_inputs.h"
#include "harness/system/errors.h"
#include "harness/system/interrupts.h"
#include "references/formula/mutations.h"
#include "references/formula/node_call.h"
#include "references/tensor/convert.h"

namespace conform {
namespace {

// Each mutation costs a pass of the reference.
constexpr int64_t kLargestMutatedCase = int64_t{16} << 20;
constexpr size_t kMutationsPerBatch = 16;
// Two ways to compute one value in f64 differ by less than this share of the output's largest.
constexpr double kReferenceNoise = 1e-11;

bool has_written_faults(const Operator& op, std::span<const Variant> catalogue) {
  return op.is_stock && std::ranges::count(catalogue, op.name, &Variant::op) > 0;
}

// What a kernel would return that makes no rounding error but the last.
class ExactOutputs : public OutputSink {
 public:
  explicit ExactOutputs(const Case& problem) {
    for (const ValueId output : problem.graph.outputs) {
      const TensorDesc& desc = problem.inference.values[output].desc;
      rounded_.emplace_back(make_desc(desc.dtype, desc.shape));
      exact_.emplace_back(static_cast<size_t>(desc.count()));
    }
  }

  void bits(size_t output, int64_t first, int64_t count, const std::byte* elements) override {
    const DType dtype = rounded_[output].view.desc.dtype;
    std::memcpy(element(output, first), elements, static_cast<size_t>(count * size_of(dtype)));
    widen(dtype, elements, count, exact_[output].data() + first);
  }

  void values(size_t output, int64_t first, std::span<const double> values,
              std::span<const double> /*bounds*/) override {
    if (interrupt_requested()) throw Interrupted();
    const DType dtype = rounded_[output].view.desc.dtype;
    std::ranges::copy(values, exact_[output].begin() + first);
    for (double value : values) {
      if (!is_float(dtype)) value = std::fmin(std::fmax(value, lowest_of(dtype)), highest_of(dtype));
      store_scalar(dtype, value, element(output, first++));
    }
  }

  [[nodiscard]] Outputs outputs() const {
    Outputs outputs;
    for (const NewTensor& output : rounded_) outputs.tensors.push_back(output.view);
    return outputs;
  }

  [[nodiscard]] bool is_zeros() const {
    return std::ranges::all_of(rounded_, [](const NewTensor& output) {
      return std::ranges::all_of(TensorReader(output.view).all_values(), [](double x) { return x == 0; });
    });
  }

  // Before rounding, so that a change which the dtype hides still counts.
  [[nodiscard]] bool differs_from(const ExactOutputs& right) const {
    for (size_t output = 0; output < exact_.size(); ++output) {
      double largest = 0;
      for (const double x : right.exact_[output])
        largest = std::isfinite(x) ? std::max(largest, std::abs(x)) : largest;
      const auto are_alike = [noise = kReferenceNoise * largest](double a, double b) {
        return a == b || std::abs(a - b) <= noise || (std::isnan(a) && std::isnan(b));
      };
      if (!std::ranges::equal(exact_[output], right.exact_[output], are_alike)) return true;
    }
    return false;
  }

 private:
  std::byte* element(size_t output, int64_t index) {
    return rounded_[output].data + index * size_of(rounded_[output].view.desc.dtype);
  }

  std::vector<NewTensor> rounded_;
  std::vector<std::vector<double>> exact_;
};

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
      Operator& stand_in = mutant->stand_ins.emplace_back(Operator{.name = op.name});
      stand_in.stand_in = [&op, call, mistake](const Evaluation& evaluation) {
        evaluate_mistake(op, mistake, call->desc(), evaluation);
      };
      mutant->graph.nodes[index].op = &stand_in;
    }
  }
  return mutants;
}

void judge_mutants(const Case& problem, const Problem& asked, const ExactOutputs& right,
                   const std::deque<Mutant>& mutants, CaseAttempts& tried) {
  for (auto next = mutants.begin(); next != mutants.end();) {
    std::vector<Outputs> kernels;
    std::vector<std::pair<const Variant*, bool>> changes;
    for (; next != mutants.end() && kernels.size() < kMutationsPerBatch; ++next) {
      ExactOutputs outputs(problem);
      // A mistake may leave nothing to judge, as when it takes an index out of range.
      if (!is_possible([&] {
            evaluate_graph(next->graph, asked.inference, asked.operands(), asked.precision(), outputs);
          }))
        continue;
      kernels.push_back(outputs.outputs());
      changes.emplace_back(next->variant, outputs.differs_from(right));
    }
    const std::vector<Judgement> judgements = judge(asked, kernels, {.explain_seconds = 0});
    for (size_t i = 0; i < changes.size(); ++i) {
      const Attempt attempt = attempt_of(*changes[i].first, judgements[i]);
      if (changes[i].second || catches(attempt, tried.plain)) tried.attempts.push_back(attempt);
    }
  }
}

}  // namespace

bool needs_mutations(const Case& problem, std::span<const Variant> catalogue) {
  return std::ranges::any_of(problem.graph.nodes,
                             [&](const Node& node) { return !has_written_faults(*node.op, catalogue); });
}

std::vector<Variant> mutations_for(const std::vector<Case>& cases, std::span<const Variant> catalogue) {
  std::vector<Variant> variants;
  std::set<std::pair<std::string, std::string>> seen;
  std::set<std::pair<std::string, std::string>> taken;
  for (const Case& problem : cases) {
    if (interrupt_requested()) throw Interrupted();
    for (const Node& node : problem.graph.nodes) {
      const Operator& op = *node.op;
      if (problem.inference.refusal || has_written_faults(op, catalogue)) continue;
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
  std::ranges::stable_sort(variants, {}, &Variant::name);
  return variants;
}

CaseAttempts try_mutations(const Case& problem, std::span<const Variant> variants,
                           const std::set<const Variant*>& caught, const RunOptions& options) {
  if (problem.inference.refusal) return {};
  if (size_of(problem).dense > kLargestMutatedCase) return {.left_out = "its tensors hold over 16 MiB"};
  const Problem asked = problem_of(problem, options.seed, options.tolerances);
  ExactOutputs right(problem);
  if (!is_possible(
          [&] { evaluate_graph(asked.graph, asked.inference, asked.operands(), asked.precision(), right); }))
    return {.left_out = "its input values break the operator's assumptions"};

  const std::vector<Outputs> kernels = {right.outputs(), ExactOutputs(problem).outputs()};
  const std::vector<Judgement> judgements = judge(asked, kernels, {.explain_seconds = 0});
  CaseAttempts tried{
      .plain = attempt_of(kExactVariant, judgements[0]),
      .plain_is_zeros = right.is_zeros(),
      .inconclusive = judgements[0].status == Status::inconclusive ? judgements[0].message : ""};
  if (!tried.plain_is_zeros) tried.attempts.push_back(attempt_of(kZerosVariant, judgements[1]));
  judge_mutants(problem, asked, right, mutants_of(problem, variants, caught), tried);
  return tried;
}

}  // namespace conform
