// Passes that differ from a failure in one thing. They are facts, however few the failures.
#pragma once

#include <span>
#include <string>

#include "reports/results.h"

namespace conform::triggers {

// "with dtype=f32; without a=pitched", from the passes whose ids differ from the failure's in one part. It is
// about the first failure that has any, and names it unless that is the first of all. Empty if there is none.
std::string describe_one_change(std::span<const Result* const> failures,
                                std::span<const Result* const> passes);

// The pass whose traits are nearest, and how they differ. Empty if none is near.
std::string describe_nearest_pass(const Result& failure, std::span<const Result* const> passes);

}  // namespace conform::triggers
