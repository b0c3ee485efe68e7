#include "harness/suite/exclusions.h"

#include <algorithm>

namespace conform {

Exclusion& Exclusions::entry(std::string_view op, std::string_view reason, Tier tier) {
  const auto [found, is_new] = entries_.try_emplace({std::string(op), std::string(reason), tier});
  if (is_new) {
    found->second = {std::string(op), std::string(reason),
                     std::string(tier_names()[static_cast<size_t>(tier)])};
  }
  return found->second;
}

void Exclusions::add(std::string_view op, std::string_view reason, Tier tier, int64_t cases) {
  entry(op, reason, tier).cases += cases;
}

// No variation is in the smoke tier.
void Exclusions::add_varied_call(std::string_view op, std::string_view reason, Tier tier) {
  ++entry(op, reason, std::max(tier, Tier::full)).varied_calls;
}

int64_t Exclusions::cases() const {
  int64_t total = 0;
  for (const auto& [key, exclusion] : entries_) total += exclusion.cases;
  return total;
}

std::vector<Exclusion> Exclusions::list() const {
  std::vector<Exclusion> all;
  all.reserve(entries_.size());
  for (const auto& [key, exclusion] : entries_) all.push_back(exclusion);
  return all;
}

}  // namespace conform
