#include "harness/commands/earlier_reports.h"

#include <cctype>
#include <filesystem>

#include "harness/gate/verdict.h"
#include "harness/system/destination.h"
#include "harness/system/files.h"

namespace conform {
namespace {

constexpr size_t kRecognisedBytes = 2048;

bool is_report(std::string start) {
  if (start.starts_with('<')) {
    return start.find("<testsuites name=\"conform\"") != std::string::npos ||
           start.find("<title>conform") != std::string::npos;
  }
  if (start.starts_with("## conform")) {
    start.erase(std::min(start.find('\n'), start.size()));
    return start.ends_with(": PASSED") || start.ends_with(": FAILED");
  }
  std::erase_if(start, [](unsigned char letter) { return std::isspace(letter) != 0; });
  // Results, or an audit's findings.
  return start.starts_with(R"({"version":1,"verdict":)") ||
         (start.starts_with(R"({"cases":)") && start.find(R"(,"causes":{"correct":)") != std::string::npos);
}

std::filesystem::path kept_copy_of(const Destination& report) {
  return report.target.string() + ".conform-old";
}

bool is_placeholder(const Destination& report, std::string_view usual) {
  const std::string start = read_start(report.target, usual.size() + kRecognisedBytes);
  return start == usual || start.find(unfinished_run().stopped_early) != std::string::npos;
}

}  // namespace

Run unfinished_run() {
  Run run{.conform_version = CONFORM_VERSION,
          .stopped_early = "conform has not finished it, and if conform has ended, its log says why"};
  run.verdict = verdict_of(run);
  return run;
}

void retire_report(const std::string& path, std::string_view placeholder) {
  if (path.empty()) return;
  const Destination report = destination_of(path);
  if (report.kind != Destination::Kind::file || !is_report(read_start(report.target, kRecognisedBytes)))
    return;
  std::error_code error;
  if (!is_placeholder(report, placeholder)) std::filesystem::remove(kept_copy_of(report), error);
  // Not every file system has hard links.
  std::filesystem::create_hard_link(report.target, kept_copy_of(report), error);
  if (error && error != std::errc::file_exists)
    std::filesystem::copy_file(report.target, kept_copy_of(report), error);
  try {
    write_file(path, placeholder);
  } catch (const std::system_error&) {
    // The disk may be full.
    std::filesystem::remove(report.target);
  }
}

void write_report(const std::string& path, std::string_view content) {
  write_file(path, content);
  const Destination report = destination_of(path);
  if (std::error_code ignored; report.kind == Destination::Kind::file && !is_input(kept_copy_of(report)))
    std::filesystem::remove(kept_copy_of(report), ignored);
}

}  // namespace conform
