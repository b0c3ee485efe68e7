#include "harness/commands/publish.h"

#include <algorithm>
#include <ctime>
#include <exception>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "harness/commands/earlier_reports.h"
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

void say(const std::string& line) { fmt::print("{}\n", terminal_safe(line)); }

void say_indented(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) say("  " + line);
}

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

using Render = std::string (*)(const Run&);

std::vector<std::pair<std::string, Render>> wanted_reports(const PublishOptions& options) {
  std::vector<std::pair<std::string, Render>> reports = {{options.json, render_json},
                                                         {options.junit, render_junit},
                                                         {options.markdown, render_markdown},
                                                         {options.html, render_html}};
  std::erase_if(reports, [](const auto& report) { return report.first.empty(); });
  return reports;
}

// Writes as many as it can, and returns what went wrong with the others, if anything.
std::exception_ptr write_reports(const Run& run, const PublishOptions& options) {
  std::string errors;
  std::exception_ptr refusal;
  for (const auto& [path, render] : wanted_reports(options)) {
    try {
      write_report(path, render(run));
    } catch (const std::system_error& error) {
      errors += fmt::format("{}{}", errors.empty() ? "" : "; ", error.what());
    } catch (const InputError&) {
      refusal = std::current_exception();
    }
  }
  return errors.empty() ? refusal : std::make_exception_ptr(std::runtime_error(errors));
}

}  // namespace

std::vector<std::string> PublishOptions::report_paths() const {
  std::vector<std::string> paths;
  for (const auto& [path, render] : wanted_reports(*this)) paths.push_back(path);
  return paths;
}

std::vector<std::string> PublishOptions::output_paths() const {
  std::vector<std::string> paths = report_paths();
  if (!write_baseline.empty()) paths.push_back(write_baseline);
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
  command.add_flag("--tighten",
                   "With --write-baseline, also record known failures that are milder or unmeasured",
                   options.tighten);
  command.add_text({"--json", "FILE", "Write the results as JSON"}, options.json);
  command.add_text({"--junit", "FILE", "Write the results as JUnit XML"}, options.junit);
  command.add_text({"--markdown", "FILE", "Write a summary for a CI job's page"}, options.markdown);
  command.add_text({"--html", "FILE", "Write a self-contained HTML report"}, options.html);
}

Publisher::Publisher(PublishOptions options)
    : options_(std::move(options)), outputs_(options_.output_paths()), to_rewrite_{.comments = {kHeading}} {
  if (options_.tighten && options_.write_baseline.empty())
    throw InputError("--tighten needs --write-baseline");
  note_input(options_.baseline);
  for (const auto& [path, render] : wanted_reports(options_)) {
    if (!is_input(path)) retire_report(path, render(unfinished_run()));
  }
  if (!options_.baseline.empty()) {
    to_rewrite_ = read_baseline(options_.baseline);
    judge_.emplace(to_rewrite_, options_.baseline,
                   fmt::format("{:%Y-%m-%d}", fmt::gmtime(std::time(nullptr))));
  }
  if (const std::string& path = options_.write_baseline; !path.empty()) {
    // This also keeps a file that is no baseline from being replaced.
    if (is_existing_file(path)) to_rewrite_ = read_baseline(path);
    forget_input(path);
  }
  require_unread();
}

void Publisher::apply_baseline(Result& result) const {
  if (judge_) judge_->judge(result);
}

// The files come first, so that they are there even if nobody reads the terminal's end. The reports are
// written even if the baseline cannot be.
ExitStatus Publisher::publish(Run& run) const {
  if (judge_) run.baselines = {judge_->summarise(run, selected_)};
  run.verdict = verdict_of(run, !options_.json.empty() && options_.json != "/dev/null");
  std::exception_ptr baseline_error;
  try {
    if (!options_.write_baseline.empty()) write_baseline(run);
  } catch (const std::exception&) {
    baseline_error = std::current_exception();
  }
  const std::exception_ptr report_error = write_reports(run, options_);
  const TerminalStyle style = detect_style(stdout, options_.verbose);
  fmt::print("{}{}", render_failures(run, style), render_summary(run, style));
  if (report_error) std::rethrow_exception(report_error);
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
  const Rewritten rewritten = rewrite_baseline(to_rewrite_, run, static_cast<Tighten>(options_.tighten));
  mention_inconclusive(run, path);
  const std::string text = render_baseline(rewritten.baseline);
  if (text == render_baseline(to_rewrite_) && is_existing_file(path)) {
    say(fmt::format("{} is up to date.", path));
    say_indented(describe_leftovers(rewritten));
    say("");
    return;
  }
  try {
    parse_baseline(text, path);
  } catch (const InputError& error) {
    throw std::runtime_error(
        fmt::format("the baseline was not written, since it would not read back: {}", error.what()));
  }
  write_file(path, text);
  say(fmt::format("Wrote {}: {}.", path, describe_counts(rewritten)));
  say_indented(describe_changes(rewritten));
  say_indented(describe_leftovers(rewritten));
  say("");
}

}  // namespace conform
