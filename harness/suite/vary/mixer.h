// Random variations with a few changes each, which favour the pairs of changes that have not met yet.
#pragma once

#include <set>
#include <string>

#include "harness/suite/vary/typical_call.h"
#include "references/operators/sampler.h"

namespace conform {

// Its choices depend on the name alone.
Sampler seeded_sampler(const std::string& name, bool conventions);

class Mixer {
 public:
  struct Mixed {
    Variation variation;
    Case problem;
  };

  // Fuzzing adds graphs, and sizes other than those of kSizeClasses. The call must outlive it.
  Mixer(const TypicalCall& call, bool is_fuzzing);

  // Nothing if its tries were all invalid. `start` gets one or two more changes. `path` names what a backend
  // did for it, and counts as one more change for the pairs.
  std::optional<Mixed> draw(Sampler& rng, const Variation* start = nullptr, const std::string& path = "");

 private:
  struct Plan;

  Plan random_plan(Sampler& rng, const Variation* start) const;
  std::optional<Mixed> carry_out(const Plan& plan) const;

  const TypicalCall& call_;
  bool is_fuzzing_;
  std::vector<Oddity> oddities_;
  std::set<uint64_t> met_;  // A hash of each pair.
};

// The oddities of the typical call, and with each, a variation that has the inputs that it needs.
std::vector<std::pair<Variation, Oddity>> oddities_with_options(const TypicalCall& call);

}  // namespace conform
