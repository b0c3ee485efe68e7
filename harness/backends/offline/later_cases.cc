#include "harness/backends/offline/later_cases.h"

#include <filesystem>

#include "harness/system/installation.h"

namespace conform {
namespace {

// A name on each line. The list never changes.
constexpr std::string_view kFirstReleaseCases = "\n"
#include "embedded/first_release_cases.inc"
    ;

}  // namespace

bool is_later_stock_case(const Case& problem) {
  if (!problem.location.file || kFirstReleaseCases.find("\n" + problem.name + "\n") != std::string_view::npos)
    return false;
  std::error_code ignored;
  const std::filesystem::path file =
      std::filesystem::absolute(*problem.location.file, ignored).lexically_normal();
  return std::filesystem::exists(stock_suite_directory() / file.parent_path().filename() / file.filename(),
                                 ignored);
}

}  // namespace conform
