#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "reports/terminal.h"
#include "reports/terminal/layout.h"
#include "reports/wording.h"

namespace conform {
namespace {

using terminal::Cell;
using terminal::paint;
using terminal::Table;
using terminal::Tone;

constexpr size_t kUnsupportedReasonsShown = 5;
constexpr size_t kUnsupportedRowsShown = 3;
constexpr int kNarrowestReason = 40;

std::string render_heading(const BackendInfo& backend, TerminalStyle style) {
  std::string about = backend.name == backend.label ? "" : " " + backend.name;
  if (!backend.version.empty()) about += " " + backend.version;
  if (!backend.device.empty()) about += " on " + backend.device;
  if (!backend.driver.empty()) about += " (" + backend.driver + ")";
  return paint(backend.label, Tone::strong, style) + terminal::one_line(about.empty() ? "" : ":" + about) +
         "\n";
}

std::string render_counts(const Run& run, const std::string& backend, TerminalStyle style) {
  const Tally all = tally_of(run, backend);
  if (all.total == 0) return "  No case ran.\n";
  const std::set<std::string> not_taken = operators_not_taken(run, backend);
  const bool groups_them = !style.verbose && not_taken.size() > kUnsupportedRowsShown;
  std::map<std::string, Tally> by_row;
  Tally untested;
  for (const Result& result : run.results) {
    if (result.backend != backend) continue;
    const std::string title = style.verbose ? result.op + " " + result.dtype : result.op;
    (groups_them && not_taken.contains(result.op) ? untested : by_row[title]).add(result);
  }
  const std::vector<Status> statuses = statuses_to_show(all);
  Table table{.columns = {{"operator"}}};
  for (const Status status : statuses) table.columns.push_back({std::string(label_of(status)), true});
  table.columns.push_back({"worst passing error/bound", true});

  const auto add_row = [&](const Cell& title, const Tally& tally) {
    const Cell none{"-", Tone::faint};
    std::vector<Cell>& row = table.rows.emplace_back(1, title);
    for (const Status status : statuses) {
      Tone tone = status == Status::pass ? Tone::good : Tone::warning;
      if (status == Status::fail || status == Status::xpass) tone = Tone::bad;
      row.push_back(tally[status] > 0 ? Cell{with_commas(tally[status]), tone} : none);
    }
    row.push_back(tally.worst_ratio ? Cell{ratio_text(*tally.worst_ratio)} : none);
  };
  for (const auto& [title, tally] : by_row) add_row({title}, tally);
  if (groups_them) add_row({fmt::format("{} not taken", not_taken.size()), Tone::faint}, untested);
  if (table.rows.size() > 1) add_row({"total", Tone::strong}, all);
  return render_table(table, 2, style) + "  " + paint(kWhatRatioMeans, Tone::faint, style) + "\n";
}

std::string with_operator_hidden(std::string text, const std::string& op) {
  const auto is_in_name = [&](size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  constexpr std::string_view kPlaceholder = "NAME";
  for (size_t at = 0; !op.empty() && (at = text.find(op, at)) != std::string::npos;) {
    const bool is_whole = !is_in_name(at - 1) && !is_in_name(at + op.size());
    if (is_whole) text.replace(at, op.size(), kPlaceholder);
    at += is_whole ? kPlaceholder.size() : 1;
  }
  return text;
}

std::string render_unsupported_reasons(const Run& run, const std::string& backend, TerminalStyle style) {
  const std::set<std::string> not_taken = operators_not_taken(run, backend);
  const bool groups_them = !style.verbose && not_taken.size() > kUnsupportedRowsShown;
  std::map<std::string, int64_t> counts;
  for (const Result& result : run.results) {
    if (result.backend != backend || result.status != Status::unsupported) continue;
    std::string reason = result.message.empty() ? "no reason given" : result.message;
    // Or the operators that a backend lacks would crowd out its limits on those that it has.
    if (groups_them && not_taken.contains(result.op)) reason = with_operator_hidden(reason, result.op);
    ++counts[reason];
  }
  if (counts.empty()) return "";
  // A stable sort leaves equally common reasons in alphabetical order.
  std::vector<std::pair<std::string, int64_t>> reasons(counts.begin(), counts.end());
  std::ranges::stable_sort(reasons, [](const auto& a, const auto& b) { return a.second > b.second; });
  const size_t room = std::max(style.width - 18, kNarrowestReason);

  Table table{.columns = {{"unsupported", true}, {"the backend's reason"}}};
  int64_t remaining = 0;
  for (const auto& [reason, count] : reasons) {
    if (style.verbose || table.rows.size() < kUnsupportedReasonsShown) {
      table.rows.push_back({{with_commas(count)}, {terminal::abridged(reason, room)}});
    } else {
      remaining += count;
    }
  }
  if (const int64_t others = std::ssize(reasons) - std::ssize(table.rows); others > 0)
    table.rows.push_back({{with_commas(remaining)}, {counted(others, "other reason"), Tone::faint}});
  return "\n" + render_table(table, 2, style);
}

std::string render_verdict(const Run& run, TerminalStyle style) {
  const Tally tally = tally_of(run);
  const bool passed = run.verdict.passed;
  std::string text = fmt::format("{} in {}.\n{}:", describe(tally), duration_text(run.seconds),
                                 paint(verdict_word(passed), passed ? Tone::good : Tone::bad, style));
  if (passed)
    text += tally[Status::xfail] > 0 ? " every failure is listed in the baseline." : " no case failed.";
  for (const std::string& reason : run.verdict.reasons) text += " " + terminal::one_line(reason);
  return text + "\n";
}

}  // namespace

std::string render_summary(const Run& run, TerminalStyle style) {
  std::string text;
  for (const BackendInfo& backend : run.backends) {
    text += render_heading(backend, style) + render_counts(run, backend.label, style);
    if (const std::string least = describe_least_sensitive_pass(run, backend.label); !least.empty())
      text += "  Least sensitive passing case: " + terminal::one_line(least) + ".\n";
    text += render_unsupported_reasons(run, backend.label, style) + "\n";
  }
  if (!run.verdict.passed) text += paint(kWhatOperatorsMean, Tone::faint, style) + "\n";
  for (const std::string& caveat : caveats_of(run)) text += terminal::one_line(caveat) + "\n";
  return text + render_verdict(run, style);
}

}  // namespace conform
