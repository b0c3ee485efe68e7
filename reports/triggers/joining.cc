#include "reports/triggers/joining.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <tuple>

#include "reports/triggers/case_ids.h"

namespace conform::triggers {
namespace {

constexpr size_t kMostHomesTried = 4;
// That meet a joint trigger, for each failure. Under a mistake, which claims more, it is one.
constexpr size_t kMostPassesEach = 10;
// A mistake is taken for chance if this many times as many cases speak against it.
constexpr size_t kOutvoted = 5;

std::vector<size_t> all_of(std::span<const SameCause> causes) {
  std::vector<size_t> results;
  for (const SameCause& cause : causes) results.insert(results.end(), cause.begin(), cause.end());
  return results;
}

// Its wrong values are ordinary numbers and the search for a cause finished, so a true mistake would have
// fit.
bool could_show_a_mistake(const Result& result) {
  if (!result.remarks.empty() || result.discrepancies.empty()) return false;
  return std::ranges::all_of(result.discrepancies.front().worst,
                             [](const WrongElement& element) { return std::isnormal(element.actual); });
}

class FaultJoiner {
 public:
  FaultJoiner(const Run& run, const Peers& peers) : run_(run), peers_(peers) {}

  [[nodiscard]] std::vector<OneFault> join(std::vector<SameCause> causes) const {
    std::ranges::stable_sort(
        causes, {}, [&](const SameCause& cause) { return std::pair(vagueness(cause), -std::ssize(cause)); });
    if (causes.size() > 1 && is_one_fault(causes)) return {causes};
    std::vector<OneFault> faults;
    for (SameCause& cause : causes) {
      std::vector<OneFault*> homes;
      for (OneFault& fault : std::span(faults).first(std::min(faults.size(), kMostHomesTried))) {
        if (belongs_with(cause, fault)) homes.push_back(&fault);
      }
      // One that would fit under two named mistakes is not known to be either.
      if (homes.empty() || (homes.size() > 1 && is_named(homes[1]->front())))
        homes = {&faults.emplace_back()};
      homes.front()->push_back(std::move(cause));
    }
    return faults;
  }

  // A cause that fits a few cases, and not the many like them, yields to what those show. One mistake is
  // surer than a choice of them or a pattern, so fewer cases can speak against it.
  void demote_chance_cause(OneFault& fault) const {
    const std::string& id = run_.results[fault.front().front()].cause_id;
    if (id == "pattern/poison" || id == "pattern/scratch") return;  // These are never chance.
    const bool is_sure = is_named(fault.front()) && id.find('|') == std::string::npos;
    std::set<std::string_view> dtypes;
    for (const size_t index : fault.front()) dtypes.insert(run_.results[index].dtype);
    const auto against = std::ranges::count_if(all_of(std::span(fault).subspan(1)), [&](size_t index) {
      const Result& result = run_.results[index];
      return !is_sure || (dtypes.contains(result.dtype) && could_show_a_mistake(result));
    });
    if (static_cast<size_t>(against) < kOutvoted * fault.front().size()) return;
    // Of equals, the one that claims least.
    const auto largest = std::ranges::max_element(
        fault, {}, [&](const SameCause& cause) { return std::pair(cause.size(), vagueness(cause)); });
    std::rotate(fault.begin(), largest, largest + 1);
  }

 private:
  [[nodiscard]] bool is_named(const SameCause& cause) const {
    return names_a_mistake(run_.results[cause.front()]);
  }

  // A mistake, a pattern, a bare symptom, or nothing.
  [[nodiscard]] int vagueness(const SameCause& cause) const {
    constexpr auto kSymptoms = std::to_array<std::string_view>(
        {"pattern/nan", "pattern/nan_by_gaps", "pattern/zeros", "pattern/infinite", "pattern/constant"});
    const Result& result = run_.results[cause.front()];
    if (is_named(cause)) return 0;
    if (result.cause.empty()) return 3;
    return std::ranges::count(kSymptoms, result.cause_id) > 0 ? 2 : 1;
  }

  // One trigger covers them all. Any second mistake is rare, and lies where the first one's trigger holds.
  [[nodiscard]] bool is_one_fault(std::span<const SameCause> causes) const {
    for (const SameCause& cause : causes.subspan(1)) {
      if (is_named(cause) && !is_outvoted(cause, causes.front())) return false;
    }
    const std::vector<size_t> all = all_of(causes);
    const std::optional<Trigger> trigger = peers_.trigger_of(all);
    if (!trigger) return false;
    const size_t passing = trigger->passes_meeting().count();
    if (passing == 0) return true;
    if (passing > all.size() * (is_named(causes.front()) ? 1 : kMostPassesEach)) return false;
    // Two faults would each have a narrower trigger.
    const std::vector<size_t> others = all_of(causes.subspan(1));
    return peers_.bits_to_tell(all) < peers_.bits_to_tell(causes.front()) + peers_.bits_to_tell(others);
  }

  [[nodiscard]] bool is_outvoted(const SameCause& few, const SameCause& many) const {
    if (few.size() * kOutvoted > many.size()) return false;
    const std::optional<Trigger> trigger = peers_.trigger_of(many);
    return trigger && std::ranges::all_of(few, [&](size_t index) { return peers_.meets(index, *trigger); });
  }

  // At least half are the fault's cases in another dtype.
  [[nodiscard]] bool repeats_cases_of(const SameCause& cause, const OneFault& fault) const {
    std::set<std::string> ids;
    for (const size_t index : all_of(fault)) ids.insert(id_but_for_dtype(run_.results[index].case_id));
    ids.erase("");
    const auto repeats = std::ranges::count_if(
        cause, [&](size_t index) { return ids.contains(id_but_for_dtype(run_.results[index].case_id)); });
    return repeats * 2 >= std::ssize(cause);
  }

  // Neither has a mistake or a trigger of its own, and no case comes of a matrix that the fault spares.
  [[nodiscard]] bool is_more_of_the_same(const SameCause& cause, const OneFault& fault) const {
    if (is_named(fault.front())) return false;
    const std::vector<size_t> all = all_of(fault);
    std::set<std::string_view> names;
    for (const size_t index : all) names.insert(name_part(run_.results[index].case_id));
    const auto is_among = [&](size_t index) {
      return names.contains(name_part(run_.results[index].case_id));
    };
    return std::ranges::all_of(cause, is_among) && !peers_.trigger_of(cause) && !peers_.trigger_of(all);
  }

  [[nodiscard]] bool belongs_with(const SameCause& cause, OneFault fault) const {
    if (!is_named(cause) && (repeats_cases_of(cause, fault) || is_more_of_the_same(cause, fault)))
      return true;
    fault.push_back(cause);
    return is_one_fault(fault);
  }

  const Run& run_;
  const Peers& peers_;
};

}  // namespace

bool names_a_mistake(const Result& result) {
  return !result.cause_id.empty() && !result.cause_id.starts_with("pattern/");
}

std::vector<OneFault> join_by_fault(std::vector<SameCause> causes, const Run& run, const Peers& peers) {
  const FaultJoiner joiner(run, peers);
  std::vector<OneFault> faults = joiner.join(std::move(causes));
  for (OneFault& fault : faults) joiner.demote_chance_cause(fault);
  return faults;
}

}  // namespace conform::triggers
