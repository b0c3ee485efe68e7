#include "harness/search/fuzz/triage.h"

#include <algorithm>

#include "harness/search/shrink/search.h"
#include "harness/system/errors.h"
#include "harness/system/interrupts.h"

namespace conform {
namespace {

using State = FuzzFinding::State;

// For one operator and symptom. Later failures count toward the first one's finding.
constexpr int kMostShrinks = 6;

constexpr int64_t kLongAxis = 64;

void add_operand(const Case& problem, const Node& node, size_t index, ValueId value, Features& features) {
  const TensorDesc& desc = problem.inference.values[value].desc;
  const std::string role = fmt::format("{}.{}", node.op->name, node.op->input_name(index));
  features.insert(role);
  // One fault usually strikes both 16-bit types.
  if (desc.dtype != DType::f32)
    features.insert(fmt::format("{} is {}", role, is_float(desc.dtype) ? "16-bit" : name_of(desc.dtype)));
  if (desc != make_desc(desc.dtype, desc.shape))
    features.insert(fmt::format("{} is {}", role, is_tiled(desc.layout) ? name_of(desc.layout) : "strided"));
  if (value < problem.inputs.size() && problem.inputs[value].offset != 0)
    features.insert(role + " has an offset");
  if (std::ranges::any_of(desc.shape, [](int64_t extent) { return extent > kLongAxis; }))
    features.insert("a long axis");
}

bool is_same_fault(const FuzzFinding& known, const FuzzFinding& other) {
  if (known.symptom.kind != other.symptom.kind) return false;
  // A small problem may give too little evidence to name the cause that a larger one shows.
  if (!known.symptom.causes.empty() && other.symptom.causes.empty())
    return other.state == State::shrunk && other.features == known.features;
  // Or too little to tell it from its rivals.
  if (known.symptom.causes.size() < other.symptom.causes.size() && !known.symptom.causes.empty())
    return std::ranges::includes(other.symptom.causes, known.symptom.causes);
  if (known.symptom != other.symptom) return false;
  // The sentence says which operand the mistake is about.
  if (!known.symptom.causes.empty()) return gist_of(known.result.cause) == gist_of(other.result.cause);
  // A flaky failure is no evidence about its problem.
  if (known.state == State::flaky || other.state == State::flaky) return known.state == other.state;
  return std::ranges::includes(other.features, known.features);
}

class Triage {
 public:
  Triage(const Backend& backend, const RunOptions& options, double seconds_each)
      : backend_(backend), options_(options), seconds_each_(seconds_each) {}

  // Whether it is a new finding.
  bool add(const Case& problem, const Result& failure) {
    FuzzFinding finding{problem, failure, State::partly_shrunk, symptom_of(problem, failure),
                        features_of(problem)};
    Group& group = groups_[{failure.op, finding.symptom}];
    std::optional<size_t> known = explaining(finding);
    if (!known && group.first && (group.shrinks == kMostShrinks || !may_shrink())) known = group.first;
    if (!known) {
      ++group.shrinks;
      if (may_shrink()) shrink_finding(finding);
      known = explaining(finding);
    }
    if (!group.first) group.first = known.value_or(findings_.size());
    if (known) ++findings_[*known].failures;
    if (!known) findings_.push_back(std::move(finding));
    return !known;
  }

  [[nodiscard]] const std::vector<FuzzFinding>& findings() const { return findings_; }

 private:
  struct Group {
    std::optional<size_t> first;  // Its first failure's finding.
    int shrinks = 0;
  };

  [[nodiscard]] bool may_shrink() const { return seconds_each_ > 0 && !interrupt_requested(); }

  [[nodiscard]] std::optional<size_t> explaining(const FuzzFinding& finding) const {
    const auto found = std::ranges::find_if(
        findings_, [&](const FuzzFinding& known) { return is_same_fault(known, finding); });
    return found == findings_.end() ? std::nullopt : std::optional<size_t>(found - findings_.begin());
  }

  void shrink_finding(FuzzFinding& finding) const {
    try {
      const Tester test = tester_of(backend_, options_);
      const Result again = test(finding.problem, {});
      if (again.status != Status::fail) {
        finding.state = State::flaky;
        return;
      }
      // Where the two differ, this failure is the problem's own.
      finding.symptom = symptom_of(finding.problem, again);
      finding.result = again;
      Shrunk shrunk = shrink(finding.problem, again, test, {options_.seed, seconds_each_});
      finding.state = shrunk.end == Shrunk::End::minimal ? State::shrunk : State::partly_shrunk;
      finding.features = features_of(shrunk.problem);
      finding.problem = std::move(shrunk.problem);
      finding.result = std::move(shrunk.result);
    } catch (const Interrupted&) {
      finding.state = State::partly_shrunk;
    }
  }

  const Backend& backend_;
  const RunOptions& options_;
  double seconds_each_;
  std::vector<FuzzFinding> findings_;
  std::map<std::pair<std::string, Symptom>, Group> groups_;
};

}  // namespace

Features features_of(const Case& problem) {
  Features features;
  if (has_empty_tensor(problem)) features.insert("an empty tensor");
  for (const Node& node : problem.graph.nodes) {
    features.emplace(node.op->name);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (const std::optional<ValueId>& value = node.inputs[i])
        add_operand(problem, node, i, *value, features);
    }
    for (const AttrSpec& spec : node.op->attrs) {
      const AttrValue& value = node.attrs.at(spec.name);
      if (value == spec.default_value) continue;
      const auto* word = std::get_if<std::string>(&value);
      features.insert(
          fmt::format("{}.{} is {}", node.op->name, spec.name, word != nullptr ? *word : "given"));
    }
  }
  return features;
}

std::vector<FuzzFinding> triage(const std::vector<FuzzFailure>& failures, const Backend& backend,
                                const RunOptions& options, double seconds_each,
                                const std::function<void(const std::vector<FuzzFinding>&)>& on_finding) {
  Triage sorter(backend, options, seconds_each);
  // The clearest causes first.
  std::multimap<size_t, const FuzzFailure*> in_order;
  for (const FuzzFailure& failure : failures) {
    const size_t causes = symptom_of(failure.problem, failure.result).causes.size();
    in_order.emplace(causes == 0 ? SIZE_MAX : causes, &failure);
  }
  for (const auto& [causes, failure] : in_order) {
    if (sorter.add(failure->problem, failure->result)) on_finding(sorter.findings());
  }
  return sorter.findings();
}

}  // namespace conform
