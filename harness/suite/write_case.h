// Writes a case back as YAML.
#pragma once

#include <span>
#include <string>

#include "harness/suite/case.h"

namespace conform {

// A case file that holds this one problem, named by its id, with the same inputs under the same seed, and the
// definitions that it needs. Values from a file are spelled out if is_spellable, and otherwise the file
// is named.
std::string write_case(const Case& problem);

// The same for several. Precondition: their ids differ, and an operator's name means the same in all.
std::string write_cases(std::span<const Case> cases);

}  // namespace conform
