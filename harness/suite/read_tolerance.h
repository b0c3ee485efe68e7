// Reads tolerance files, and a case's own tolerance.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/formats/yaml_field.h"
#include "harness/judge/tolerance.h"

namespace conform {

FixedTolerance read_fixed_tolerance(const Field& field);

// `budget`, `torch`, or the path of a tolerance file, which may name the stock operators and `own`. Throws
// InputError.
ToleranceTable read_tolerances(const std::string& name, RoundingRule rounding = RoundingRule::anywhere,
                               std::vector<std::string_view> own = {});

// The same for a tolerance file that has been parsed.
ToleranceTable parse_tolerances(const std::vector<YamlPointer>& documents, RoundingRule rounding,
                                std::vector<std::string_view> own);

}  // namespace conform
