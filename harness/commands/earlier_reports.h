// A command that ends early, or is killed, must not leave an earlier one's reports to be taken for its own.
#pragma once

#include <string>
#include <string_view>

#include "reports/results.h"

namespace conform {

// A failed run with no backend, which read_results_file refuses.
Run unfinished_run();

// If the file is one of conform's reports, puts `placeholder` there and keeps it as NAME.conform-old. Any
// other file stays, since it may yet turn out to be an input. Precondition: OutputFiles holds the path, or it
// is empty.
void retire_report(const std::string& path, std::string_view placeholder);

// As write_file, and drops what retire_report kept.
void write_report(const std::string& path, std::string_view content);

}  // namespace conform
