// Leaving out the entries of a case file that a selection plainly excludes, without reading their cases.
#pragma once

#include "harness/formats/yaml_field.h"
#include "harness/suite/matrix.h"
#include "harness/suite/selection.h"

namespace conform {

// True only if the entry's own text shows that none of its cases is selected. They are then counted in
// `excluded`.
bool skip_entry(const Selection& selection, const YamlNode& entry, const Matrix& matrix,
                Exclusions& excluded);

}  // namespace conform
