#include "harness/suite/derive/invalid.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/suite/derive/changes.h"
#include "harness/suite/inputs/fill.h"
#include "harness/suite/limits.h"

namespace conform {
namespace {

constexpr size_t kMostForOneCondition = 4;
constexpr int64_t kMostInvalidBytes = 4 << 20;

struct InvalidNeighbour {
  ChoiceChange change;
  Case problem;
};

std::vector<InvalidNeighbour> invalid_neighbours(const Choice& valid) {
  std::vector<InvalidNeighbour> neighbours;
  for (const ChoiceChange& change : changes_from(valid, true)) {
    const Choice changed = valid.with(change.variable->name, change.value);
    if (count_broken(changed, valid.op().assumptions) > 0) continue;
    std::optional<Case> problem = try_problem_of(changed);
    if (problem && problem->inference.refusal && size_of(*problem).dense <= kMostInvalidBytes)
      neighbours.push_back({change, std::move(*problem)});
  }
  return neighbours;
}

// Best is a problem that only this condition rejects, since no other check can then stand in for it.
enum class Blame : uint8_t { alone, first, none };

Blame blame_of(const Operator& without_condition, const Case& problem) {
  Case other = problem;
  other.graph.nodes[0].op = &without_condition;
  if (!infer_again(other)) return Blame::first;
  if (!other.inference.refusal) return Blame::alone;
  return other.inference.refusal->reason == problem.inference.refusal.value_or(Refusal{}).reason
             ? Blame::none
             : Blame::first;
}

// For each variable, up, down and below 0: the nearest change that breaks it, and the nearest that breaks it
// alone.
void add_broken_condition(const Choice& valid, size_t condition,
                          const std::vector<InvalidNeighbour>& neighbours,
                          std::vector<InvalidVariant>& variants) {
  Operator without = valid.op();
  without.requirements.erase(without.requirements.begin() + static_cast<std::ptrdiff_t>(condition));
  std::map<std::tuple<const Variable*, bool, bool>, Blame> best;
  for (const auto& [change, problem] : neighbours) {
    const auto* number = std::get_if<int64_t>(&change.value);
    const std::tuple way(change.variable, change.value < valid.names.at(change.variable->name),
                         number != nullptr && *number < 0);
    const auto known = best.find(way);
    if (known == best.end() ? best.size() == kMostForOneCondition : known->second == Blame::alone) continue;
    const Blame blame = blame_of(without, problem);
    if (blame >= (known == best.end() ? Blame::none : known->second)) continue;
    best[way] = blame;
    variants.push_back({fmt::format("{}={}", change.variable->name, id_text(change.value)), problem});
  }
}

// The nearest change of each attribute that is invalid, for whatever reason.
void add_invalid_attributes(const std::vector<InvalidNeighbour>& neighbours,
                            std::vector<InvalidVariant>& variants) {
  std::set<const Variable*> taken;
  for (const auto& [change, problem] : neighbours) {
    if (change.variable->kind == Variable::Kind::attribute && taken.insert(change.variable).second)
      variants.push_back({fmt::format("{}={}", change.variable->name, id_text(change.value)), problem});
  }
}

// None of these broadcasts with the shape. Nor is any a scalar, which libraries take for one element.
std::vector<Shape> misshapen(const Shape& shape) {
  std::vector<Shape> shapes;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) ++shapes.emplace_back(shape)[axis];
  }
  if (!shape.empty() && shape.back() > 2) --shapes.emplace_back(shape).back();
  if (shape.size() < kMostAxes)
    shapes.emplace_back(shape).push_back(!shape.empty() && shape.back() == 2 ? 3 : 2);
  if (shape.size() > 1) shapes.emplace_back(shape.begin(), shape.end() - 1);
  if (shape.size() > 2) shapes.emplace_back(shape.begin(), shape.begin() + 1);
  if (!shape.empty())
    std::erase_if(shapes, [&](const Shape& other) { return broadcast_shapes(shape, other).has_value(); });
  return shapes;
}

void add_broken_shapes(const Case& valid, std::vector<InvalidVariant>& variants) {
  for (size_t index = 0; index < valid.inputs.size(); ++index) {
    for (const Shape& shape : misshapen(valid.inputs[index].desc.shape)) {
      Case problem = valid;
      TensorSpec& input = problem.inputs[index];
      input.desc = make_desc(input.desc.dtype, shape);
      // An overwrite is written for the shape as it was.
      input.overwrites.clear();
      if (misfit(input.fill, input.desc)) set_fill(input, {"constant", {0}});
      const Node& node = problem.graph.nodes[0];
      if (infer_again(problem) && problem.inference.refusal &&
          (node.op->is_stock || !names_at(problem, node)))
        variants.push_back({fmt::format("{}={}", input.name, id_text(shape)), problem});
    }
  }
}

}  // namespace

std::vector<InvalidVariant> invalid_variants(const Choice& valid) {
  std::vector<InvalidVariant> variants;
  const size_t conditions = valid.op().requirements.size();
  const std::vector<InvalidNeighbour> neighbours =
      conditions > 0 || valid.op().is_stock ? invalid_neighbours(valid) : std::vector<InvalidNeighbour>();
  for (size_t condition = 0; condition < conditions; ++condition)
    add_broken_condition(valid, condition, neighbours, variants);
  if (valid.op().is_stock) add_invalid_attributes(neighbours, variants);
  add_broken_shapes(problem_of(valid), variants);
  return variants;
}

std::string id_text(const AttrValue& value) {
  const auto* list = std::get_if<Shape>(&value);
  return list == nullptr || list->empty() ? to_string(value) : fmt::format("{}", fmt::join(*list, "x"));
}

}  // namespace conform
