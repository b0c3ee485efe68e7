#include "reports/common_traits.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "reports/wording.h"

namespace conform {
namespace {

constexpr size_t kFewestFailures = 3;
constexpr size_t kMostConditions = 3;
constexpr double kMostChance = 0.01;
constexpr int64_t kLargestTile = 256;

std::optional<int64_t> as_number(const CaseTrait& trait) {
  int64_t value = 0;
  const char* end = trait.value.data() + trait.value.size();
  const auto [stop, error] = std::from_chars(trait.value.data(), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

bool is_dtype(const CaseTrait& trait) { return trait.subject == "dtype"; }

size_t names_among(std::span<const Result* const> results) {
  std::set<std::string_view> names;
  for (const Result* result : results)
    names.insert(std::string_view(result->case_id).substr(0, result->case_id.find('@')));
  return names.size();
}

// That `drawn` results, picked at random from `all`, are among the `meeting`.
double chance_of(size_t drawn, size_t meeting, size_t all) {
  double chance = 1;
  for (size_t i = 0; i < drawn; ++i)
    chance *= static_cast<double>(meeting - i) / static_cast<double>(all - i);
  return chance;
}

// Adds the least tile that no value fills, and the largest that all do. `add` is false if a value fails the
// test.
template <class Add>
void add_tile_conditions(const Add& add) {
  for (int64_t tile = 2; tile <= kLargestTile; tile *= 2) {
    const std::string text = tile == 2 ? "odd" : fmt::format("not a multiple of {}", tile);
    if (add(text, 0.85, [&](int64_t value) { return value % tile != 0; })) break;
  }
  for (int64_t tile = kLargestTile; tile >= 2; tile /= 2) {
    const std::string text = tile == 2 ? "even" : fmt::format("a multiple of {}", tile);
    if (add(text, 0.7, [&](int64_t value) { return value % tile == 0; })) break;
  }
}

}  // namespace

struct TraitIndex::Condition {
  CaseTrait trait;
  bool holds = true;      // Or else the failures lack the trait.
  std::vector<bool> met;  // By each pass.
  // Some bound fits any set of numbers, so a bound must do better than a plain trait to be chosen.
  double weight = 1;
  size_t support = 0;  // How many of the failures bear it out independently.
};

TraitIndex::TraitIndex(std::span<const Result* const> passes) : passes_(passes.size()) {
  for (size_t i = 0; i < passes.size(); ++i) {
    for (const CaseTrait& trait : passes[i]->traits) {
      if (const auto number = as_number(trait)) {
        numbers_[trait.subject].emplace_back(i, *number);
      } else {
        holders_[trait].push_back(i);
      }
    }
  }
}

std::vector<TraitIndex::Condition> TraitIndex::flag_conditions(
    std::span<const Result* const> failures) const {
  std::map<CaseTrait, size_t> counts;
  for (const Result* failure : failures) {
    for (const CaseTrait& trait : failure->traits) ++counts[trait];
  }
  std::vector<Condition> conditions;
  const auto add = [&](const CaseTrait& trait, bool holds) {
    Condition& condition = conditions.emplace_back(
        Condition{trait, holds, std::vector<bool>(passes_, !holds), holds ? 1 : 0.8, failures.size()});
    const auto found = holders_.find(trait);
    if (found == holders_.end()) return;
    for (const size_t pass : found->second) condition.met[pass] = holds;
  };
  // Of conditions that do equally well, the first is told.
  for (const CaseTrait& trait : failures.front()->traits) {
    if (counts[trait] == failures.size() && !as_number(trait)) add(trait, true);
  }
  for (const auto& [trait, holders] : holders_) {
    if (!counts.contains(trait) && holders.size() * 10 >= passes_) add(trait, false);
  }
  return conditions;
}

std::vector<TraitIndex::Condition> TraitIndex::number_conditions(
    std::span<const Result* const> failures) const {
  std::map<std::string, std::vector<int64_t>> seen;
  for (const Result* failure : failures) {
    for (const CaseTrait& trait : failure->traits) {
      if (const auto number = as_number(trait)) seen[trait.subject].push_back(*number);
    }
  }
  std::vector<Condition> conditions;
  for (const auto& entry : seen) {
    const std::vector<int64_t>& values = entry.second;
    const auto found = numbers_.find(entry.first);
    if (values.size() != failures.size() || found == numbers_.end()) continue;
    const int64_t least = std::ranges::min(values);
    const int64_t most = std::ranges::max(values);
    // The cases of one matrix share most of their sizes for no reason, though rarely a 0 or a 1.
    size_t support = std::set(values.begin(), values.end()).size();
    if (support == 1) support = least == 0 || least == 1 ? failures.size() : names_among(failures);
    const auto add = [&](const std::string& text, double weight, const auto& test) {
      if (!std::ranges::all_of(values, test)) return false;
      Condition& condition = conditions.emplace_back(
          Condition{{entry.first, text}, true, std::vector<bool>(passes_), weight, support});
      for (const auto& [pass, value] : found->second) condition.met[pass] = test(value);
      return true;
    };
    if (add(std::to_string(least), 0.9, [&](int64_t value) { return value == least; })) continue;
    // An axis that counts from the end is not less than one that counts from the start.
    if (least >= 0 && std::ranges::none_of(found->second, [](const auto& pass) { return pass.second < 0; })) {
      add(fmt::format("at least {}", least), 0.8, [&](int64_t value) { return value >= least; });
      add(fmt::format("at most {}", most), 0.7, [&](int64_t value) { return value <= most; });
    }
    add_tile_conditions(add);
  }
  return conditions;
}

std::string TraitIndex::in_common(std::span<const Result* const> failures) const {
  if (failures.size() < kFewestFailures || passes_ == 0) return {};
  std::vector<Condition> conditions = flag_conditions(failures);
  for (Condition& condition : number_conditions(failures)) conditions.push_back(std::move(condition));

  std::vector<size_t> left(passes_);
  for (size_t i = 0; i < passes_; ++i) left[i] = i;
  std::vector<const Condition*> chosen;
  while (!left.empty() && chosen.size() < kMostConditions) {
    const Condition* best = nullptr;
    double best_gain = 0;
    for (const Condition& condition : conditions) {
      const auto meeting = std::ranges::count_if(left, [&](size_t pass) { return condition.met[pass]; });
      const bool is_unlikely = chance_of(condition.support, static_cast<size_t>(meeting) + failures.size(),
                                         left.size() + failures.size()) <= kMostChance;
      const bool settles_it = meeting == 0 && std::min(left.size(), condition.support) >= kFewestFailures;
      if (condition.support < 2 || (!is_unlikely && !settles_it)) continue;
      const double gain = condition.weight * static_cast<double>(std::ssize(left) - meeting);
      if (gain > best_gain) std::tie(best, best_gain) = std::pair(&condition, gain);
    }
    if (best == nullptr) break;
    chosen.push_back(best);
    std::erase_if(left, [&](size_t pass) { return !best->met[pass]; });
  }
  if (chosen.empty() || left.size() * 10 > passes_) return {};
  std::ranges::stable_partition(chosen, is_dtype, &Condition::trait);
  std::string text;
  for (const Condition* condition : chosen) {
    const CaseTrait& trait = condition->trait;
    if (!text.empty()) text += condition == chosen.back() ? ", and " : ", ";
    text += condition->holds ? "only " : "never ";
    text += is_dtype(trait) ? "in " + trait.value : "when " + trait.text();
  }
  if (!left.empty())
    text += fmt::format("; but {} passed under the same conditions", counted(std::ssize(left), "case"));
  return text;
}

}  // namespace conform
