// Inputs that lie in one allocation: a tensor's `storage`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/suite/case.h"

namespace conform {

// For each storage, the positions of its inputs, rising.
std::vector<std::vector<size_t>> storages_of(const Case& problem);

struct StorageFault {
  size_t input;
  std::string reason;
};

// Why the inputs cannot share memory as the case says, if so. Precondition: size_of does not throw.
std::optional<StorageFault> find_storage_fault(const Case& problem);

// How two inputs of one storage lie, such as "a and b are the same tensor".
std::string describe_sharing(const TensorSpec& a, const TensorSpec& b);

}  // namespace conform
