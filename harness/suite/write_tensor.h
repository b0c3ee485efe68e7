// The parts of a case file, as YAML in flow style.
#pragma once

#include <string>
#include <string_view>

#include "harness/suite/inputs/tensor_spec.h"
#include "references/tensor/tensor.h"

namespace conform {

// Quoted only where YAML needs it.
std::string yaml_text(std::string_view text);
// Reads back as the same double.
std::string yaml_number(double value);

// Whether `values` can give these elements: there are few, and none is a NaN with a payload.
// Precondition: the tensor is contiguous.
bool is_spellable(const TensorView& tensor);
// Nested by axis. Reads back as the same elements of the dtype.
std::string yaml_values(const TensorView& tensor);

// Precondition: the tensor has literal values.
TensorView literal_view(const TensorSpec& spec);

// Leaves out what a reader would assume.
std::string yaml_tensor(const TensorSpec& spec, DType case_dtype);

}  // namespace conform
