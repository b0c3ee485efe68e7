// The fills that case files name, and what each means for a tensor.
#pragma once

#include <optional>
#include <span>

#include "harness/suite/inputs/tensor_spec.h"
#include "references/operators/fill_spec.h"

namespace conform {

struct FillForm {
  enum class Takes : uint8_t { reals, elements, integers };  // Elements are of the tensor's dtype.

  const char* name;
  Fill (*make)(const std::vector<Number>& arguments, DType dtype);
  size_t count = 0;  // Of its arguments, if they are given. SIZE_MAX for any.
  Takes takes = Takes::reals;
  std::string_view usage = "no argument";
};

std::span<const FillForm> fill_forms();
std::string_view name_of(Fill::Kind kind);
FillSpec default_fill(DType dtype);

// These throw InputError, with no location. Precondition: the name is one of fill_forms.
Fill make_fill(const FillSpec& spec, const TensorDesc& desc);
// It replaces any overwrites and literal values too.
void set_fill(TensorSpec& tensor, const FillSpec& spec);

// Why a tensor of this size cannot have the fill, if it cannot.
std::optional<std::string> misfit(const Fill& fill, const TensorDesc& desc);

// Its fill and overwrites, or where its literal values are from.
std::string describe_values(const TensorSpec& tensor);

}  // namespace conform
