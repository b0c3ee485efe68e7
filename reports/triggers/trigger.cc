// A set of conditions is worth the bits that it saves in saying which cases failed, less those that it takes
// to state. The cases of one name share many traits for no reason, so names are counted apart from cases.
#include "reports/triggers/trigger.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "reports/triggers/trait_words.h"

namespace conform::triggers {
namespace {

constexpr size_t kFewestFailures = 3;
constexpr size_t kFewestCalls = 2;
constexpr size_t kFewestToSayAlways = 8;
constexpr size_t kMostParts = 5;
constexpr size_t kMostLeftOutInTurn = 6;
constexpr size_t kFailuresForEachStray = 5;
constexpr size_t kSetsKept = 8;
constexpr double kUsualBitsSaved = 8;
constexpr double kStrictBitsSaved = 14;
constexpr double kBitsForPasses = 8;  // More, times the share of those that meet a trigger and pass.
constexpr double kBitsToExcusePasses = 20;
constexpr double kBitsOfARival = 1.5;

// log2 of the number of ways to choose the failures from among them and the passes.
double bits_to_pick(double failures, double passes) {
  int sign = 0;
  const auto log_factorial = [&](double n) { return lgamma_r(n + 1, &sign); };
  return (log_factorial(failures + passes) - log_factorial(failures) - log_factorial(passes)) /
         std::numbers::ln2;
}

struct ConditionSet {
  std::vector<const Condition*> conditions;
  Rows passes;  // Those that meet them.
  double cost = 0;
  double bits = 0;  // The cost, and what it then takes to pick the failures.
};

class TriggerSearch {
 public:
  TriggerSearch(const TraitTable& table, const Rows& failures, const Rows& passes,
                std::vector<Condition> conditions)
      : table_(table),
        conditions_(std::move(conditions)),
        failures_by_name_(table.names()),
        failing_(static_cast<double>(failures.count())) {
    for_each_row(failures, [&](size_t row) { ++failures_by_name_[table.name_of(row)]; });
    none_ = {.passes = passes, .bits = bits_left_by(passes)};
  }

  // Nothing if the best set could be chance, or leaves many passes.
  [[nodiscard]] std::optional<std::vector<Trigger::Part>> parts(size_t failures, Proof proof) const {
    ConditionSet set = best_set();
    const double saved = none_.bits - set.bits;
    const size_t left = set.passes.count();
    const size_t share = saved >= kBitsToExcusePasses ? 2 : 10;
    const double passing_share = static_cast<double>(left) / static_cast<double>(left + failures);
    const double needed =
        (proof == Proof::strict ? kStrictBitsSaved : kUsualBitsSaved) + kBitsForPasses * passing_share;
    if (saved < needed) return std::nullopt;
    if (left * share > none_.passes.count() && left * 2 > failures) return std::nullopt;
    std::ranges::sort(set.conditions);  // Into the order of the traits.
    std::vector<Trigger::Part> parts;
    for (const Condition* condition : set.conditions)
      parts.push_back({*condition, rivals_of(*condition, set)});
    return parts;
  }

  // Grows the best few sets by a condition at a time.
  [[nodiscard]] ConditionSet best_set() const {
    ConditionSet best = none_;
    std::vector<ConditionSet> kept = {none_};
    for (size_t size = 1; size <= kMostParts && !kept.empty(); ++size) {
      kept = best_extensions(kept, best.bits);
      if (!kept.empty() && kept.front().bits < best.bits) best = kept.front();
    }
    return best;
  }

 private:
  [[nodiscard]] std::vector<Condition> rivals_of(const Condition& chosen, const ConditionSet& set) const {
    ConditionSet rest = none_;
    for (const Condition* other : set.conditions) {
      if (other != &chosen) rest = extended(rest, *other);
    }
    std::vector<Condition> rivals;
    for (const Condition& condition : conditions_) {
      if (!(rest.passes & condition.rows).is_subset_of(set.passes)) continue;
      const auto says_the_same = [&](const Condition& other) { return is_restatement(condition, other); };
      const auto is_told = [&](const Condition& other) {
        return other.trait.subject == condition.trait.subject || says_the_same(other);
      };
      if (condition.cost <= chosen.cost + kBitsOfARival && !says_the_same(chosen) &&
          std::ranges::none_of(rivals, is_told))
        rivals.push_back(condition);
    }
    std::ranges::stable_sort(rivals, {}, &Condition::cost);
    return rivals;
  }

  // Such as "an input is strided" for "x is strided", or one size under two names.
  static bool is_restatement(const Condition& one, const Condition& other) {
    const bool is_akin = one.trait.subject == kAnyInputSubject || one.trait.subject == other.trait.subject ||
                         one.trait.value == other.trait.value;
    return is_akin && (one.rows.is_subset_of(other.rows) || other.rows.is_subset_of(one.rows));
  }

  // To say how many pass, to pick the names that have failures, and then the failures within each.
  [[nodiscard]] double bits_left_by(const Rows& passes) const {
    std::vector<int> passes_by_name(table_.names());
    for_each_row(passes, [&](size_t row) { ++passes_by_name[table_.name_of(row)]; });
    double bits = 0;
    double failing_names = 0;
    double passing_names = 0;
    for (size_t name = 0; name < passes_by_name.size(); ++name) {
      const int passing = passes_by_name[name];
      if (failures_by_name_[name] > 0) {
        ++failing_names;
        if (passing > 0) bits += bits_to_pick(failures_by_name_[name], passing);
      } else if (passing > 0) {
        passing_names += 1 + std::log10(passing);  // More passes speak more against the conditions.
      }
    }
    return bits + bits_to_pick(failing_names, passing_names) + std::log2(1 + passes.count());
  }

  // Much quicker, as it knows no names.
  [[nodiscard]] double rough_bits_left_by(const Rows& passes) const {
    const auto passing = static_cast<double>(passes.count());
    return bits_to_pick(failing_, passing) + std::log2(1 + passing);
  }

  [[nodiscard]] ConditionSet extended(ConditionSet set, const Condition& condition) const {
    set.conditions.push_back(&condition);
    set.passes &= condition.rows;
    set.cost += condition.cost;
    set.bits = set.cost + bits_left_by(set.passes);
    return set;
  }

  // Best first, and no two that leave the same passes.
  [[nodiscard]] std::vector<ConditionSet> best_extensions(const std::vector<ConditionSet>& sets,
                                                          double bits_to_beat) const {
    std::vector<ConditionSet> longer;
    for (const ConditionSet& set : sets) {
      const double before = rough_bits_left_by(set.passes);
      for (const Condition& condition : conditions_) {
        if (set.cost + condition.cost >= bits_to_beat) continue;
        if (before - rough_bits_left_by(set.passes & condition.rows) > condition.cost / 2)
          longer.push_back(extended(set, condition));
      }
    }
    std::ranges::stable_sort(longer, {}, &ConditionSet::bits);
    std::vector<ConditionSet> kept;
    for (ConditionSet& set : longer) {
      if (kept.size() == kSetsKept) break;
      if (std::ranges::count(kept, set.passes, &ConditionSet::passes) == 0) kept.push_back(std::move(set));
    }
    return kept;
  }

  const TraitTable& table_;
  std::vector<Condition> conditions_;
  std::vector<int> failures_by_name_;
  double failing_;
  ConditionSet none_;
};

std::vector<Condition> about_the_call(std::vector<Condition> conditions) {
  std::erase_if(conditions, [](const Condition& condition) { return condition.is_about_kernel; });
  return conditions;
}

}  // namespace

Rows Trigger::passes_meeting(const Part* skipped) const {
  Rows rows = passes;
  for (const Part& part : parts) {
    if (&part != skipped) rows &= part.condition.rows;
  }
  return rows;
}

std::optional<Trigger> find_trigger(const TraitTable& table, const Rows& failures, const Rows& passes,
                                    Proof proof) {
  const size_t failing = failures.count();
  if (failing < kFewestFailures || table.by_call(failures).size() < kFewestCalls) return std::nullopt;
  const std::vector<Condition> conditions = table.conditions_of(failures, passes);
  auto parts = TriggerSearch(table, failures, passes, about_the_call(conditions)).parts(failing, proof);
  if (!parts && std::ranges::any_of(conditions, &Condition::is_about_kernel))
    parts = TriggerSearch(table, failures, passes, conditions).parts(failing, proof);
  if (!parts && failing >= kFewestToSayAlways && passes.count() * 4 <= failing) parts.emplace();
  return parts ? std::optional(Trigger{*parts, failures, passes}) : std::nullopt;
}

std::optional<Trigger> find_trigger_of_most(const TraitTable& table, const Rows& failures,
                                            const Rows& passes) {
  std::vector<Rows> suspects = table.by_call(failures);
  if (suspects.size() > kMostLeftOutInTurn) suspects = table.by_name(failures);
  std::ranges::stable_sort(suspects, {}, &Rows::count);
  suspects.resize(std::min(suspects.size(), kMostLeftOutInTurn));
  for (const Rows& strays : suspects) {
    if (strays.count() * kFailuresForEachStray > failures.count()) break;
    std::optional<Trigger> trigger = find_trigger(table, failures - strays, passes, Proof::strict);
    if (!trigger || trigger->parts.empty() || trigger->passes_meeting().count() > strays.count()) continue;
    trigger->strays = strays.count();
    return trigger;
  }
  return std::nullopt;
}

double bits_to_tell(const TraitTable& table, const Rows& failures, const Rows& passes) {
  return TriggerSearch(table, failures, passes, about_the_call(table.conditions_of(failures, passes)))
      .best_set()
      .bits;
}

}  // namespace conform::triggers
