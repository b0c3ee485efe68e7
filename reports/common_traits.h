// What a set of failures shares, and the passes beside them lack.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "reports/results.h"

namespace conform {

// A trait whose value is a whole number is compared as a number.
class TraitIndex {
 public:
  // The results that failures are set against.
  explicit TraitIndex(std::span<const Result* const> passes);

  // "only in f16, and only when k is strided". Every failure meets each condition, and the text counts the
  // passes that meet them all, if any do. Empty unless they rule out nine passes in ten, and are unlikely to
  // hold by chance.
  [[nodiscard]] std::string in_common(std::span<const Result* const> failures) const;

 private:
  struct Condition;

  [[nodiscard]] std::vector<Condition> flag_conditions(std::span<const Result* const> failures) const;
  [[nodiscard]] std::vector<Condition> number_conditions(std::span<const Result* const> failures) const;

  size_t passes_;
  std::map<CaseTrait, std::vector<size_t>> holders_;                        // The passes with each trait.
  std::map<std::string, std::vector<std::pair<size_t, int64_t>>> numbers_;  // Their values, by subject.
};

}  // namespace conform
