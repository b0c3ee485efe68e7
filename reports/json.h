// The results file. docs/results.md defines its fields.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "reports/results.h"

namespace conform {

// Strictly valid JSON, one result to a line. Fields that are empty are left out, numbers that are not
// finite become the strings "nan", "inf" and "-inf", and invalid UTF-8 becomes U+FFFD.
std::string render_json(const Run& run);

// Text that is not a results file of this version. The message starts with the place.
struct BadResults : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Reads what render_json wrote, however it was laid out since. Unknown keys are passed over, and so are the
// verdict, the summary, the groups and the sharpness in words, which follow from the rest. In the run that it
// gives, the verdict is still to be decided, each result's backend is listed, no result is repeated, and each
// failure has a kind. Throws BadResults.
Run parse_results(std::string_view text, const std::string& file_name);

// One line each, with no newline, for a file that grows as a run goes on.
std::string render_run_line(const Run& run);  // Leaves out the results.
std::string render_result_line(const Result& result);
// These throw BadResults, whose message starts with `place`.
Run parse_run_line(std::string_view line, const std::string& place);
Result parse_result_line(std::string_view line, const std::string& place);

}  // namespace conform
