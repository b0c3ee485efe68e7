// A fill as a case file names it, before the tensor is known: "normal", or {"uniform", {0.25, 2}}.
#pragma once

#include <string>
#include <vector>

#include "references/tensor/dtype.h"

namespace conform {

struct FillSpec {
  // NOLINTNEXTLINE(google-explicit-constructor)
  FillSpec(const char* name, std::vector<Number> arguments = {})
      : name(name), arguments(std::move(arguments)) {}

  std::string name;
  std::vector<Number> arguments;
};

}  // namespace conform
