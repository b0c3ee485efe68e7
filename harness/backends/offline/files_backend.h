// The backend `files:DIR`: outputs computed elsewhere from an export.
#pragma once

#include <string_view>

#include "harness/backends/backend.h"

namespace conform {

inline constexpr std::string_view kFilesPrefix = "files:";

// Throws BackendUnavailable if there is no export, and InputError unless it holds these very cases, but for
// stock cases later than the first release.
std::unique_ptr<Backend> open_files_backend(const std::string& text, const std::vector<Case>& cases,
                                            uint64_t seed);

}  // namespace conform
