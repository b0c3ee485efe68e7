// Counts the cases that a run leaves out, so that its report can say what was not checked.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "harness/suite/case.h"
#include "reports/results.h"

namespace conform {

class Exclusions {
 public:
  // `reason` is as in Exclusion.
  void add(std::string_view op, std::string_view reason, Tier tier, int64_t cases);
  void add(const Case& problem, std::string_view reason) { add(problem.op_name(), reason, problem.tier, 1); }
  // For a typical call whose variations were never made.
  void add_varied_call(std::string_view op, std::string_view reason, Tier tier);

  [[nodiscard]] int64_t cases() const;
  // In order of operator, then reason, then tier.
  [[nodiscard]] std::vector<Exclusion> list() const;

 private:
  Exclusion& entry(std::string_view op, std::string_view reason, Tier tier);

  std::map<std::tuple<std::string, std::string, Tier>, Exclusion> entries_;
};

}  // namespace conform
