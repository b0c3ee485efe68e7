// What --write-baseline tells its user.
#include <algorithm>

#include <fmt/format.h>

#include "harness/gate/baseline/rewrite.h"
#include "reports/wording.h"

namespace conform {
namespace {

constexpr size_t kLinesOfOneKind = 10;

void add_first_few(const std::vector<std::string>& items, fmt::format_string<const std::string&> sentence,
                   std::vector<std::string>& lines) {
  for (size_t i = 0; i < std::min(items.size(), kLinesOfOneKind); ++i)
    lines.push_back(fmt::format(sentence, items[i]));
  if (items.size() > kLinesOfOneKind)
    lines.push_back(
        fmt::format("And {} more.", with_commas(static_cast<int64_t>(items.size() - kLinesOfOneKind))));
}

}  // namespace

std::string describe_counts(const Rewritten& rewritten) {
  std::string text = fmt::format("{} added, {} removed", counted(rewritten.added, "known failure"),
                                 with_commas(rewritten.removed));
  if (!rewritten.loosened.empty())
    text += fmt::format(", {} loosened", with_commas(std::ssize(rewritten.loosened)));
  if (rewritten.tightened > 0) text += fmt::format(", {} tightened", with_commas(rewritten.tightened));
  return text;
}

std::vector<std::string> describe_changes(const Rewritten& rewritten) {
  std::vector<std::string> lines;
  add_first_few(rewritten.loosened, "Loosened {}.", lines);
  if (rewritten.unsupported > 0)
    lines.push_back(
        fmt::format("{} that used to run may now be unsupported.", counted(rewritten.unsupported, "case")));
  add_first_few(rewritten.dropped, "Dropped {}: the suite has no such case.", lines);
  add_first_few(rewritten.idle,
                "No case under {} failed as the baseline expects. The entry is kept in case it covers cases "
                "that did not run, with the others listed under `except`. Delete it if it does not.",
                lines);
  return lines;
}

std::vector<std::string> describe_leftovers(const Rewritten& rewritten) {
  std::vector<std::string> lines;
  add_first_few(rewritten.lost,
                "Kept {}, though the suite has no such case. Delete it unless it is for another case file.",
                lines);
  if (rewritten.slack > 0) {
    lines.push_back(fmt::format("{} could get worse unnoticed: add --tighten to record how bad each is now.",
                                counted(rewritten.slack, "known failure")));
  }
  return lines;
}

}  // namespace conform
