// Extents are tied: two operands share one, a list sums to one, a factor divides one. So when one number
// goes down and the problem stops being valid, other numbers follow it in each way that a tie could ask,
// until the operators' own validation accepts the result.
#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "harness/search/shrink/edit.h"
#include "harness/search/shrink/passes.h"

namespace conform {
namespace {

constexpr size_t kMostFollowers = 16;
constexpr size_t kMostTargets = 5;
constexpr int64_t kLargestTile = 128;

// An extent of an input, or a whole number in an attribute.
struct Slot {
  size_t owner;      // An input, or a node.
  std::string attr;  // Empty for an input.
  std::optional<size_t> position;
};

template <class Problem>
auto& number_at(Problem& problem, const Slot& slot) {
  if (slot.attr.empty()) return problem.inputs[slot.owner].desc.shape[slot.position.value_or(0)];
  auto& value = problem.graph.nodes[slot.owner].attrs.values.find(slot.attr)->second;
  return slot.position ? std::get<Shape>(value)[*slot.position] : std::get<int64_t>(value);
}

std::vector<Slot> slots_of(const Case& problem) {
  std::vector<Slot> slots;
  for (size_t input = 0; input < problem.inputs.size(); ++input) {
    for (size_t axis = 0; axis < problem.inputs[input].desc.rank(); ++axis)
      slots.push_back({input, "", axis});
  }
  for (size_t node = 0; node < problem.graph.nodes.size(); ++node) {
    for (const auto& [name, value] : problem.graph.nodes[node].attrs.values) {
      if (std::holds_alternative<int64_t>(value)) slots.push_back({node, name, std::nullopt});
      const auto* list = std::get_if<Shape>(&value);
      for (size_t i = 0; list != nullptr && i < list->size(); ++i) slots.push_back({node, name, i});
    }
  }
  return slots;
}

// New numbers, by slot.
using Changes = std::map<size_t, int64_t>;
using Change = std::pair<size_t, int64_t>;

// The move of one number, the leader, with whichever others have to follow.
class Move {
 public:
  Move(Search& search, const std::vector<Slot>& slots, size_t leader)
      : search_(search), slots_(slots), leader_(leader), outline_(search.best()), from_(number(leader)) {
    for (TensorSpec& input : outline_.inputs) input.literal.reset();
  }

  // Tries the number, or the nearest above it that a tie allows.
  bool attempt(int64_t wanted) {
    for (const int64_t target : targets_from(wanted)) {
      to_ = target;
      const std::optional<Changes> changes = repaired({{leader_, to_}});
      if (changes && attempt(*changes)) return true;
      // A broadcast makes a leader valid alone, but the fault may need the extents equal.
      if (target == wanted &&
          attempt(with_all({{leader_, to_}}, equal_followers({{leader_, to_}}, std::nullopt))))
        return true;
      const auto is_equal = [&](const auto& change) { return number(change.first) == from_; };
      if (changes && std::ranges::all_of(*changes, is_equal)) break;
    }
    return false;
  }

 private:
  [[nodiscard]] int64_t number(size_t slot) const { return number_at(outline_, slots_[slot]); }

  // The number itself, then its roundings up to multiples of the other numbers and of their squares.
  [[nodiscard]] std::vector<int64_t> targets_from(int64_t wanted) const {
    std::set<int64_t> targets = {wanted};
    for (size_t slot = 0; slot < slots_.size(); ++slot) {
      const int64_t divisor = number(slot);
      if (divisor < 2 || divisor > INT32_MAX || from_ % divisor != 0) continue;
      targets.insert(round_up(wanted, divisor));
      if (from_ % (divisor * divisor) == 0) targets.insert(round_up(wanted, divisor * divisor));
    }
    targets.erase(from_);
    std::vector<int64_t> first(targets.begin(), targets.end());
    first.resize(std::min(first.size(), kMostTargets));
    return first;
  }

  void apply(const Changes& changes, Keep keep, Case& problem) const {
    for (const auto& [index, value] : changes) {
      const Slot& slot = slots_[index];
      if (slot.attr.empty()) set_extent(problem.inputs[slot.owner], slot.position.value_or(0), value, keep);
      number_at(problem, slot) = value;
    }
  }

  bool attempt(const Changes& changes) {
    // The search passes over those that come to the same case.
    return std::ranges::any_of(std::array{Keep::start, Keep::strides, Keep::end}, [&](Keep keep) {
      return search_.attempt_edit([&](Case& problem) { apply(changes, keep, problem); });
    });
  }

  // Nothing if the search admits the changed problem, else the node that stands in the way.
  [[nodiscard]] std::optional<size_t> obstacle(const Changes& changes) const {
    Case problem = outline_;
    try {
      apply(changes, Keep::start, problem);
    } catch (const TooLarge&) {
      return 0;
    }
    if (search_.admits(problem)) return std::nullopt;
    return problem.inference.refusal.value_or(outline_.inference.refusal.value_or(Refusal{})).node;
  }

  // Makes the nodes valid in order, each with as few followers as will do.
  [[nodiscard]] std::optional<Changes> repaired(Changes changes) const {
    for (std::optional<size_t> blocked = obstacle(changes); blocked;) {
      const size_t node = *blocked;
      const std::vector<std::vector<Change>> groups = follower_groups(changes, node);
      const auto enough = std::ranges::find_if(groups, [&](const std::vector<Change>& group) {
        blocked = obstacle(with_all(changes, group));
        return !blocked || *blocked > node;
      });
      if (enough == groups.end()) return std::nullopt;
      changes = with_all(changes, *enough);
    }
    return changes;
  }

  static Changes with_all(Changes changes, const std::vector<Change>& more) {
    changes.insert(more.begin(), more.end());
    return changes;
  }

  // The unchanged slots that can affect the node, or any node.
  [[nodiscard]] std::vector<size_t> free_slots(const Changes& changes, std::optional<size_t> node) const {
    const Graph& graph = outline_.graph;
    const std::vector<bool> upstream = upstream_of(graph, node ? graph.nodes[*node].outputs : graph.outputs);
    std::vector<size_t> free;
    for (size_t index = 0; index < slots_.size(); ++index) {
      const Slot& slot = slots_[index];
      const bool matters = slot.attr.empty() ? upstream[slot.owner] : slot.owner <= node.value_or(slot.owner);
      // A lone 0 is an axis or a zero point, and no extent.
      if (matters && !changes.contains(index) && (slot.position || number(index) > 0)) free.push_back(index);
    }
    return free;
  }

  [[nodiscard]] std::vector<Change> equal_followers(const Changes& changes,
                                                    std::optional<size_t> node) const {
    std::vector<Change> followers;
    for (const size_t slot : free_slots(changes, node)) {
      if (number(slot) == from_) followers.emplace_back(slot, to_);
    }
    return followers;
  }

  // What a number becomes if it is tied to the leader by a product, a square, a sum or as a divisor.
  [[nodiscard]] std::vector<int64_t> tied_values(int64_t value) const {
    if (from_ == 0 || std::max(value, from_) > INT32_MAX) return {value - from_ + to_};
    const int64_t square = from_ * from_;
    return {value * to_ % from_ == 0 ? value * to_ / from_ : 0,
            value % square == 0 ? value / square * to_ * to_ : 0, value - from_ + to_,
            from_ % value == 0 ? std::gcd(value, to_) : 0};
  }

  // The same for a product in which the leader is padded to whole tiles.
  [[nodiscard]] std::vector<int64_t> padded_values(int64_t value) const {
    std::vector<int64_t> values;
    for (int64_t tile = 2; tile <= kLargestTile && from_ > 0 && from_ <= INT32_MAX; tile *= 2) {
      if (value % round_up(from_, tile) == 0)
        values.push_back(value / round_up(from_, tile) * round_up(to_, tile));
    }
    return values;
  }

  [[nodiscard]] std::vector<Change> unequal_followers(const Changes& changes, size_t node) const {
    std::vector<Change> followers;
    for (const auto tie : {&Move::tied_values, &Move::padded_values}) {
      for (const size_t slot : free_slots(changes, node)) {
        const int64_t value = number(slot);
        if (value < 1) continue;
        for (const int64_t other : (this->*tie)(value)) {
          const bool is_new = std::ranges::count(followers, Change(slot, other)) == 0;
          if (other >= 1 && (other < value || from_ == 0) && is_new) followers.emplace_back(slot, other);
          if (followers.size() == 4 * kMostFollowers) return followers;
        }
      }
    }
    return followers;
  }

  // In the order to try them.
  [[nodiscard]] std::vector<std::vector<Change>> follower_groups(const Changes& changes, size_t node) const {
    const std::vector<Change> equal = equal_followers(changes, node);
    std::vector<Change> on_one_axis = equal;
    std::erase_if(on_one_axis,
                  [&](const Change& c) { return slots_[c.first].position != slots_[leader_].position; });
    std::vector<std::vector<Change>> groups;
    const size_t few = std::min(equal.size(), kMostFollowers / 2);
    for (size_t i = 0; i < few; ++i) groups.push_back({equal[i]});
    groups.insert(groups.end(), {on_one_axis, equal});
    for (size_t i = 0; i < few; ++i) {
      for (size_t j = 0; j < i; ++j) {
        groups.push_back({equal[i], equal[j]});
        for (size_t k = 0; k < j; ++k) groups.push_back({equal[i], equal[j], equal[k]});
      }
    }
    const std::vector<Change> unequal = unequal_followers(changes, node);
    for (const Change& change : unequal) groups.push_back({change});
    for (size_t i = 0; i < std::min(unequal.size(), kMostFollowers); ++i) {
      for (size_t j = 0; j < few; ++j) groups.push_back({unequal[i], equal[j]});
      for (size_t j = 0; j < i; ++j) groups.push_back({unequal[i], unequal[j]});
    }
    return groups;
  }

  Search& search_;
  const std::vector<Slot>& slots_;
  size_t leader_;
  Case outline_;  // The best without its literal values, which validation does not read.
  int64_t from_;
  int64_t to_ = 0;
};

}  // namespace

void shrink_extents(Search& search) {
  std::vector<Slot> slots = slots_of(search.best());
  std::vector<size_t> order(slots.size());
  std::iota(order.begin(), order.end(), 0);
  // The largest first, which soonest makes the runs quick.
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t slot) { return number_at(search.best(), slots[slot]); });
  for (const size_t slot : order) {
    const auto current = [&] { return number_at(search.best(), slots[slot]); };
    const auto attempt = [&](int64_t number) { return Move(search, slots, slot).attempt(number); };
    if (current() > 1) lower(1, current, attempt);
    // So a tensor stays empty only if the fault needs that.
    if (current() == 0 && slots[slot].attr.empty()) attempt(1);
  }
}

}  // namespace conform
