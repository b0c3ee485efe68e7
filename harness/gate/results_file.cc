#include "harness/gate/results_file.h"

#include "harness/formats/encoding.h"
#include "harness/system/errors.h"
#include "harness/system/files.h"
#include "reports/json.h"

namespace conform {

Run read_results_file(const std::string& path) {
  try {
    std::string text = read_file(path, kMostResultsBytes);
    // PowerShell saves what is redirected as UTF-16, which has zero bytes from the start.
    if (text.substr(0, 4).find('\0') != std::string::npos) text = decode_text(text);
    return parse_results(text, path);
  } catch (const BadResults& error) {
    throw InputError(error.what());
  }
}

}  // namespace conform
