// A tensor in a case file: its shape, its layout and its values.
#pragma once

#include <optional>
#include <string>

#include "harness/formats/yaml_field.h"
#include "harness/suite/inputs/fill.h"
#include "harness/suite/tensor_files.h"

namespace conform {

TensorSpec read_tensor(const std::string& name, const Field& field, std::optional<DType> case_dtype,
                       TensorFiles& files);

// Fails unless the dtype can hold the number, after rounding if it is a float type.
Number read_element(const Field& field, DType dtype);

// The elements of a flat or nested list, in row-major order. Fails unless they fill the shape.
std::vector<Field> flatten_values(const Field& values, const Shape& shape);

// Fails on a negative extent, or past the limits on rank and size.
Shape read_shape(const Field& field);

// Of `NAME`, or of `{NAME: ARGUMENT}`.
const FillForm& read_fill_form(const Field& fill);

void require_file_for_key(const Field& tensor);

// Fails if the map has more than one of these keys.
void require_at_most_one(const Field& map, const std::vector<std::string_view>& keys);

}  // namespace conform
