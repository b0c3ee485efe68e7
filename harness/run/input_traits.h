// The traits of a case's inputs: how they lie in memory, and what they hold.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "harness/suite/case.h"
#include "reports/results.h"

namespace conform {

class TraitList {
 public:
  void add(std::string_view subject, std::string_view value) {
    CaseTrait trait{std::string(subject), std::string(value)};
    if (std::ranges::count(traits, trait) == 0) traits.push_back(std::move(trait));
  }
  void add(std::string_view subject, int64_t number) { add(subject, std::to_string(number)); }

  std::vector<CaseTrait> traits;
};

// They come from the specifications, so no element is generated.
void add_input_traits(const Case& problem, TraitList& list);

}  // namespace conform
