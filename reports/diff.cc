#include "reports/diff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "reports/markdown/syntax.h"
#include "reports/terminal/layout.h"
#include "reports/wording.h"

namespace conform {
namespace {

using terminal::paint;
using terminal::Tone;

constexpr size_t kCasesShown = 20;
constexpr size_t kLongestDetail = 200;

constexpr auto kChangeNames = std::to_array<std::string_view>(
    {"newly failing", "newly checked and failing", "failing differently", "failing worse", "less accurate",
     "checked less strictly", "now inconclusive", "no longer supported", "no longer run", "fixed",
     "failing less badly", "more accurate", "newly checked and passing"});
static_assert(kChangeNames.size() == static_cast<size_t>(Change::new_pass) + 1);

std::string heading_of(Change change, const std::vector<ChangedCase>& cases) {
  return fmt::format("{} {}", with_commas(std::ssize(cases)), kChangeNames.at(static_cast<size_t>(change)));
}

std::string describe(const Diff& diff) {
  std::vector<std::string> parts;
  parts.reserve(diff.changes.size());
  for (const auto& [change, cases] : diff.changes) parts.push_back(heading_of(change, cases));
  if (parts.empty()) parts.emplace_back("no outcome changed");
  std::string text =
      fmt::format("{}. {} ran in both runs.", fmt::join(parts, ", "), counted(diff.in_both, "case"));
  if (diff.outputs_changed > 0) {
    text += fmt::format(" {} of them passed both times, but with outputs that are not bit-identical.",
                        with_commas(diff.outputs_changed));
  }
  for (const std::string& reason : diff.reasons) text += " " + reason;
  return text;
}

}  // namespace

std::string render_diff(const Diff& diff, TerminalStyle style) {
  std::string text;
  for (const auto& [change, cases] : diff.changes) {
    text +=
        paint(heading_of(change, cases) + ":", is_regression(change) ? Tone::bad : Tone::good, style) + "\n";
    const size_t shown = style.verbose ? cases.size() : std::min(cases.size(), kCasesShown);
    for (size_t i = 0; i < shown; ++i) {
      text += fmt::format("  {} on {}: {}\n", paint(cases[i].case_id, Tone::strong, style),
                          paint(cases[i].backend, Tone::plain, style),
                          terminal::abridged(cases[i].detail, kLongestDetail));
    }
    if (shown < cases.size())
      text += fmt::format("  and {} more, which --all lists\n",
                          with_commas(static_cast<int64_t>(cases.size() - shown)));
    text += "\n";
  }
  for (const std::string& note : diff.notes) text += paint(note, Tone::plain, style) + "\n";
  for (const std::string& warning : diff.warnings)
    text += paint("warning: " + warning, Tone::warning, style) + "\n";
  text += paint(verdict_word(diff.passed), diff.passed ? Tone::good : Tone::bad, style);
  return text + ": " + describe(diff) + "\n";
}

std::string render_diff_markdown(const Diff& diff) {
  const size_t share = markdown::kMostBytes / (diff.changes.size() + 1);
  std::vector<std::string> remarks;
  remarks.reserve(diff.warnings.size() + diff.notes.size());
  for (const std::string& warning : diff.warnings)
    remarks.push_back("**Warning:** " + markdown::prose(warning));
  for (const std::string& note : diff.notes) remarks.push_back(markdown::prose(note));
  std::string text = fmt::format("## conform diff: {}\n\nChanges: {}\n\n{}", verdict_word(diff.passed),
                                 describe(diff), markdown::list(remarks, share));
  for (const auto& [change, cases] : diff.changes) {
    std::vector<markdown::Row> rows;
    rows.reserve(cases.size());
    for (const ChangedCase& changed : cases)
      rows.push_back({markdown::code(changed.case_id), markdown::code(changed.backend),
                      markdown::prose(changed.detail)});
    const std::string table = markdown::table({"Case", "Backend", "Change"}, rows, 3, share);
    text += is_regression(change) ? fmt::format("### {}\n\n{}", heading_of(change, cases), table)
                                  : markdown::folded(heading_of(change, cases), table);
  }
  return text;
}

}  // namespace conform
