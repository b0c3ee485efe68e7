// One entry of a file's `cases`.
#pragma once

#include "harness/formats/yaml_tree.h"
#include "harness/suite/case.h"
#include "harness/suite/limits.h"
#include "harness/suite/matrix.h"
#include "harness/suite/tensor_files.h"

namespace conform {

// These throw InputError.

// Checks the entry's keys and its name too.
Matrix read_matrix(const YamlNode& entry);

// The case with these values for each `$name`. It has no name or id.
Case read_point(const YamlNode& node, Bindings& bindings,
                const std::shared_ptr<const OwnOperators>& operators, TensorFiles& files);

// The case at one point of the entry's matrix.
Case read_case(const YamlNode& entry, const Matrix& matrix, size_t point,
               const std::shared_ptr<const OwnOperators>& operators, TensorFiles& files, SuiteLimits& limits);

}  // namespace conform
