// A scalar's text as something to parse further, with errors that point into the file.
#pragma once

#include "harness/formats/yaml_field.h"
#include "references/formula/syntax.h"

namespace conform {

// Throws InputError if the field is no scalar.
SourceText source_text(const Field& field);

}  // namespace conform
