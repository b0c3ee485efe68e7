// What a simulator or a board wrote for one case.
#pragma once

#include <filesystem>

#include "harness/backends/offline/exported_case.h"

namespace conform {

Response read_answer(const std::filesystem::path& directory, const ExportedCase& files, const Task& task);

}  // namespace conform
