// The cases that the entries with `vary` stand for.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "harness/suite/selection.h"
#include "harness/suite/vary/typical_call.h"

namespace conform {

// A file's `inconclusive` list, which saves running the reference on each variation. Null if it has none.
using InconclusiveIds = std::shared_ptr<const std::set<std::string>>;
InconclusiveIds read_inconclusive(const Field& document);

struct VariedEntry {
  TypicalCall call;
  InconclusiveIds inconclusive;
};

// Variations take time to make, so where none can be selected the typical calls stand for them.
std::vector<Case> varied_cases(const std::vector<VariedEntry>& entries, const Selection& selection,
                               Exclusions& excluded);

// Notes it if these cases, which are of one call, lack its variations because of the selection.
void note_unmade_variations(const std::vector<Case>& cases, const Selection& selection, Exclusions& excluded);

}  // namespace conform
