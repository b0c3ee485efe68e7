// Finds the conditions that separate some failures from the passes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/triggers/trait_table.h"

namespace conform::triggers {

// Each of `failures` meets every condition.
struct Trigger {
  struct Part {
    Condition condition;
    std::vector<Condition> rivals;  // Each would do as well in its place.
  };

  std::vector<Part> parts;  // None if nearly every case fails.
  Rows failures;
  Rows passes;
  size_t strays = 0;  // Further failures, which it leaves out.

  // The passes that meet all the parts, but for `skipped`.
  [[nodiscard]] Rows passes_meeting(const Part* skipped = nullptr) const;
};

// How far beyond chance a trigger must be.
enum class Proof : uint8_t { usual, strict };

// Nothing unless the conditions rule out most passes, and are unlikely to hold by chance. They are about the
// kernel that ran only if none about the call will do.
std::optional<Trigger> find_trigger(const TraitTable& table, const Rows& failures, const Rows& passes,
                                    Proof proof);

// The same for all but a few, which may come of another fault or of a trait that is not recorded. It leaves
// out one call or one name, and needs strict proof.
std::optional<Trigger> find_trigger_of_most(const TraitTable& table, const Rows& failures,
                                            const Rows& passes);

// The fewest in which the call's traits can say which cases failed, whether or not that makes a trigger.
double bits_to_tell(const TraitTable& table, const Rows& failures, const Rows& passes);

// "only when dtype is f16 and K is at least 2,048 (passes at 1,031)"
std::string describe(const Trigger& trigger);

// What the run cannot tell from its conditions, or empty.
std::string describe_rivals(const Trigger& trigger);

}  // namespace conform::triggers
