#include "harness/commands/publish.h"

#include <algorithm>
#include <ctime>
#include <exception>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "harness/gate/baseline/rewrite.h"
#include "harness/gate/verdict.h"
#include "harness/system/destination.h"
#include "harness/system/files.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/markdown.h"
#include "reports/terminal.h"
#include "reports/text.h"
#include "reports/wording.h"

namespace conform {
namespace {

constexpr const char* kHeading =
    "# A conform baseline: the failures that are known, and the cases that each backend supports.";
constexpr size_t kIdlePatternsShown = 10;

void say(const std::string& line) { fmt::print("{}\n", terminal_safe(line)); }

bool is_existing_file(const std::string& path) {
  const Destination destination = destination_of(path);
  return destination.kind == Destination::Kind::file && destination.status;
}

void mention_inconclusive(const Run& run, const std::string& path) {
  const int64_t count = std::ranges::count_if(run.results, is_new_inconclusive);
  if (count == 0 || run.allow_inconclusive) return;
  say(
      fmt::format("--write-baseline does not accept {}. To accept a case that checks nothing, give it an "
                  "entry with `kind: inconclusive` in {}.",
                  counted(count, "inconclusive result"), path));
}

// Writes as many as it can, and returns what went wrong with the others.
std::string write_reports(const Run& run, const PublishOptions& options) {
  std::string errors;
  for (const auto& [path, render] : {std::pair(options.json, &render_json),
                                     {options.junit, render_junit},
                                     {options.markdown, render_markdown},
                                     {options.html, render_html}}) {
    try {
      if (!path.empty()) write_file(path, render(run));
    } catch (const std::system_error& error) {
      errors += fmt::format("{}{}", errors.empty() ? "" : "; ", error.what());
    }
  }
  return errors;
}

}  // namespace

std::vector<std::string> PublishOptions::report_paths() const {
  std::vector<std::string> paths = {json, junit, markdown, html};
  std::erase(paths, "");
  return paths;
}

void add_publish_options(const Command& command, PublishOptions& options) {
  command.add_flag("--verbose", "Print every failed case, every group in full, and a row for each dtype",
                   options.verbose);
  command.add_flag("--allow-inconclusive",
                   "Do not fail for cases whose error bound is too wide to prove anything",
                   options.allow_inconclusive);
  command.add_text(
      {"--baseline", "FILE", "Accept the failures that this file lists, and fail on any change from it"},
      options.baseline);
  command.add_text(
      {"--write-baseline", "FILE", "Create or update a baseline from the results, keeping its notes"},
      options.write_baseline);
  command.add_text({"--json", "FILE", "Write the results as JSON"}, options.json);
  command.add_text({"--junit", "FILE", "Write the results as JUnit XML"}, options.junit);
  command.add_text({"--markdown", "FILE", "Write a summary for a CI job's page"}, options.markdown);
  command.add_text({"--html", "FILE", "Write a self-contained HTML report"}, options.html);
}

Publisher::Publisher(PublishOptions options)
    : options_(std::move(options)), to_rewrite_{.comments = {kHeading}} {
  if (!options_.baseline.empty()) {
    to_rewrite_ = read_baseline(options_.baseline);
    judge_.emplace(to_rewrite_, options_.baseline,
                   fmt::format("{:%Y-%m-%d}", fmt::gmtime(std::time(nullptr))));
  }
  if (const std::string& path = options_.write_baseline; !path.empty()) {
    std::vector<std::string> outputs = options_.report_paths();
    outputs.push_back(path);
    require_distinct(outputs);
    require_writable(path);
    // This also keeps a file that is no baseline from being replaced.
    if (is_existing_file(path)) to_rewrite_ = read_baseline(path);
  }
  require_outputs(options_.report_paths());
}

void Publisher::apply_baseline(Result& result) const {
  if (judge_) judge_->judge(result);
}

// The files come first, so that they are there even if nobody reads the terminal's end. The reports are
// written even if the baseline cannot be.
ExitStatus Publisher::publish(Run& run) const {
  if (judge_) run.baselines = {judge_->summarise(run)};
  run.verdict = verdict_of(run);
  std::exception_ptr baseline_error;
  try {
    if (!options_.write_baseline.empty()) write_baseline(run);
  } catch (const std::exception&) {
    baseline_error = std::current_exception();
  }
  const std::string errors = write_reports(run, options_);
  const TerminalStyle style = detect_style(stdout, options_.verbose);
  fmt::print("{}{}", render_failures(run, style), render_summary(run, style));
  if (!errors.empty()) throw std::runtime_error(errors);
  if (baseline_error) std::rethrow_exception(baseline_error);
  if (run.interrupted) return ExitStatus::broken;
  if (has_unavailable_backend(run)) return ExitStatus::unavailable;
  return run.verdict.passed ? ExitStatus::passed : ExitStatus::failed;
}

void Publisher::write_baseline(const Run& run) const {
  const std::string& path = options_.write_baseline;
  if (!run.verdict.complete) {
    say(fmt::format("{} was not written, since the run is incomplete.\n", path));
    return;
  }
  const Rewritten rewritten = rewrite_baseline(to_rewrite_, run);
  mention_inconclusive(run, path);
  const std::string text = render_baseline(rewritten.baseline);
  if (text == render_baseline(to_rewrite_) && is_existing_file(path)) {
    say(fmt::format("{} is up to date.\n", path));
    return;
  }
  try {
    parse_baseline(text, path);
  } catch (const InputError& error) {
    throw std::runtime_error(
        fmt::format("the baseline was not written, since it would not read back: {}", error.what()));
  }
  write_file(path, text);
  say(fmt::format("Wrote {}: {} added, {} removed.", path, counted(rewritten.added, "known failure"),
                  with_commas(rewritten.removed)));
  for (size_t i = 0; i < std::min(rewritten.idle.size(), kIdlePatternsShown); ++i) {
    say(
        fmt::format("  No case under {} failed as the baseline expects. The entry is kept in case it covers "
                    "cases that did "
                    "not run, with the others listed under `except`. Delete it if it does not.",
                    rewritten.idle[i]));
  }
  say("");
}

}  // namespace conform
