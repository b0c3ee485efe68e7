// A case's `after`, which gives only what its earlier call does differently.
#pragma once

#include "harness/formats/yaml_field.h"

namespace conform {

// The earlier call, written out in full as a case's entry would be. Throws InputError.
YamlNode entry_of_earlier_call(const Field& entry, const Field& after);

}  // namespace conform
