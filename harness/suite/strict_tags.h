// The tags that make a case ask for more. Any other tag only selects cases.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "harness/suite/case.h"

namespace conform {

// A NaN that is only moved must keep its sign and payload.
inline constexpr std::string_view kNanPayloadTag = "nan_payload";
// No output may be a view, even where the formula only moves one tensor's elements.
inline constexpr std::string_view kNoViewsTag = "no_views";

inline bool is_tagged(const Case& problem, std::string_view tag) {
  return std::ranges::count(problem.tags, tag) > 0;
}

// Whether its inputs have NaNs of many payloads, so that kNanPayloadTag asks for something.
inline bool has_any_float_bits(const Case& problem) {
  return std::ranges::any_of(problem.inputs, [](const TensorSpec& input) {
    return input.fill.kind == Fill::Kind::bits && is_float(input.desc.dtype);
  });
}

// For a case that is saved under another name, and must still fail.
inline void keep_only_strict_tags(Case& problem) {
  std::erase_if(problem.tags,
                [](const std::string& tag) { return tag != kNanPayloadTag && tag != kNoViewsTag; });
}

}  // namespace conform
