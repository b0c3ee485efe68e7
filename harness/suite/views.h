// Named patterns of strides, so that a matrix can cross shapes with ways of lying in memory.
#pragma once

#include <string_view>

#include "references/tensor/shape.h"

namespace conform {

std::vector<std::string_view> view_names();

// Throws TooLarge. Precondition: it is one of view_names.
Shape strides_of_view(std::string_view view, const Shape& shape);

}  // namespace conform
