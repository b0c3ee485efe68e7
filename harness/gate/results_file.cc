#include "harness/gate/results_file.h"

#include <fmt/format.h>

#include "harness/formats/encoding.h"
#include "harness/gate/verdict.h"
#include "harness/system/errors.h"
#include "harness/system/files.h"
#include "reports/json.h"

namespace conform {
namespace {

Run parse_results_file(const std::string& path) {
  try {
    std::string text = read_file(path, kMostResultsBytes);
    // PowerShell saves what is redirected as UTF-16, which has zero bytes from the start.
    if (text.substr(0, 4).find('\0') != std::string::npos) text = decode_text(text);
    return parse_results(text, path);
  } catch (const BadResults& error) {
    throw InputError(error.what());
  }
}

}  // namespace

std::string journal_beside(const std::string& report) { return report + ".journal"; }

Run read_results_file(const std::string& path) {
  Run run = parse_results_file(path);
  if (run.backends.empty() && !run.interrupted && !run.stopped_early.empty()) {
    throw InputError(
        path +
        ": there are no results, since the run is unfinished: it ended early, was killed or is still going");
  }
  // A run that finishes removes its journal. So finished results beside one are left from an earlier run.
  const std::string journal = journal_beside(path);
  if (std::error_code ignored; !is_complete(run) || !std::filesystem::exists(journal, ignored)) return run;
  throw InputError(
      fmt::format("{}: these results are from an earlier run, since {} shows a later one that is unfinished; "
                  "continue that with --resume, or delete the journal to use these",
                  path, journal));
}

}  // namespace conform
