// Counts the cases that a run leaves out, so that its report can say what was not checked.
#pragma once

#include <cstdint>
#include <map>
#include <set>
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
  void add(const Case& problem, std::string_view reason) {
    add(problem.op_name(), reason, problem.tier, 1);
    add_name(problem.name);
  }
  void add_name(const std::string& name) { names_.insert(name); }
  // For a typical call whose variations were never made.
  void add_varied_call(std::string_view op, std::string_view reason, Tier tier);

  [[nodiscard]] int64_t cases() const;
  // In order of operator, then reason, then tier.
  [[nodiscard]] std::vector<Exclusion> list() const;
  // Those of which any case was left out.
  [[nodiscard]] const std::set<std::string>& names() const { return names_; }

 private:
  Exclusion& entry(std::string_view op, std::string_view reason, Tier tier);

  std::map<std::tuple<std::string, std::string, Tier>, Exclusion> entries_;
  std::set<std::string> names_;
};

}  // namespace conform
