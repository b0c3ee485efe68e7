#include "reports/triggers/near_passes.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iterator>
#include <map>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/triggers/case_ids.h"
#include "reports/triggers/trait_words.h"

namespace conform::triggers {
namespace {

constexpr size_t kMostFailuresTried = 16;
constexpr size_t kMostValuesTold = 3;
constexpr size_t kMostChangesTold = 5;
constexpr size_t kMostTraitsApart = 2;

std::optional<std::string_view> only_differing_key(const IdParts& one, const IdParts& other) {
  std::vector<IdParts::value_type> apart;
  std::ranges::set_symmetric_difference(one, other, std::back_inserter(apart));
  if (apart.empty() || apart.front().first != apart.back().first) return std::nullopt;
  return apart.front().first;
}

// Words keep their order.
void put_nearest_first(std::vector<std::string_view>& values, std::string_view failing) {
  const auto scale_of = [](std::string_view text) {
    return std::log1p(std::abs(std::atof(std::string(text).c_str())));
  };
  std::ranges::stable_sort(
      values, {}, [&](std::string_view value) { return std::abs(scale_of(value) - scale_of(failing)); });
}

std::string changes_that_pass(const Result& failure, std::span<const Result* const> passes) {
  const IdParts failing = id_parts(failure.case_id);
  std::map<std::string_view, std::vector<std::string_view>> values;  // By key. None if it is left out.
  std::vector<std::string> changes;
  for (const Result* pass : passes) {
    if (name_part(pass->case_id) != name_part(failure.case_id)) continue;
    const IdParts passing = id_parts(pass->case_id);
    const std::optional<std::string_view> key = only_differing_key(failing, passing);
    if (!key) continue;
    if (passing.contains(*key)) {
      values[*key].push_back(passing.at(*key));
    } else {
      changes.push_back(fmt::format("without {}={}", *key, failing.at(*key)));
    }
  }
  for (auto& [key, others] : values) {
    if (failing.contains(key)) put_nearest_first(others, failing.at(key));
    const size_t more = others.size() - std::min(others.size(), kMostValuesTold);
    others.resize(others.size() - more);
    changes.push_back(fmt::format("with {}={}{}", key, fmt::join(others, " or "),
                                  more == 0 ? "" : fmt::format(" or {} more", more)));
  }
  changes.resize(std::min(changes.size(), kMostChangesTold));
  return fmt::format("{}", fmt::join(changes, "; "));
}

// Others already say what it does.
bool is_repetition(const CaseTrait& trait) {
  return is_product(trait.subject) || trait.subject == kAnyInputSubject;
}

// Whether `pass` has another value in its place, which says that it lacks this one.
bool is_replaced(const CaseTrait& trait, const Result& pass) {
  const bool is_exclusive = trait.subject == kDtypeSubject || trait.value.starts_with(kEstimate) ||
                            trait.value == "true" || trait.value == "false" ||
                            trait.value.find_first_of("0123456789-\"[") == 0;
  return is_exclusive && std::ranges::count(pass.traits, trait.subject, &CaseTrait::subject) > 0;
}

// How `pass` differs. It stops once there are more than `most`.
std::vector<std::string> trait_changes(const Result& failure, const Result& pass, size_t most) {
  std::vector<std::string> changes;
  for (const CaseTrait& trait : pass.traits) {
    if (std::ranges::count(failure.traits, trait) == 0 && !is_repetition(trait))
      changes.push_back(trait.text());
    if (changes.size() > most) return changes;
  }
  for (const CaseTrait& trait : failure.traits) {
    if (std::ranges::count(pass.traits, trait) == 0 && !is_repetition(trait) && !is_replaced(trait, pass))
      changes.push_back(CaseTrait{trait.subject, "not " + trait.value}.text());
  }
  return changes;
}

}  // namespace

std::string describe_one_change(std::span<const Result* const> failures,
                                std::span<const Result* const> passes) {
  for (const Result* failure : failures.first(std::min(failures.size(), kMostFailuresTried))) {
    const std::string changes = changes_that_pass(*failure, passes);
    if (!changes.empty())
      return fmt::format("{} {}", failure == failures.front() ? "the example" : failure->case_id, changes);
  }
  return "";
}

std::string describe_nearest_pass(const Result& failure, std::span<const Result* const> passes) {
  std::string text;
  size_t most = kMostTraitsApart;
  for (const Result* pass : passes) {
    const std::vector<std::string> changes = trait_changes(failure, *pass, most);
    if (changes.empty() || changes.size() > most) continue;
    text =
        fmt::format("{}, which differs from the example in that {}", pass->case_id, fmt::join(changes, ", "));
    most = changes.size() - 1;
  }
  return text;
}

}  // namespace conform::triggers
