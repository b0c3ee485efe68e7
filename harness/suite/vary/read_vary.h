// A case's `vary` key, which makes it a typical call.
#pragma once

#include "harness/suite/matrix.h"
#include "harness/suite/tensor_files.h"
#include "harness/suite/vary/typical_call.h"

namespace conform {

// Reads the call at each point and with each option, so that no mistake in it passes for an invalid
// variation. Throws InputError. Precondition: the entry has `vary`.
TypicalCall read_typical_call(const YamlPointer& entry, const Matrix& matrix,
                              const std::shared_ptr<const OwnOperators>& operators, const TensorFiles& files);

}  // namespace conform
