#include "harness/formats/yaml_errors.h"

#include <algorithm>

#include <fmt/format.h>

namespace conform {
namespace {

void blame_line(std::string_view line, Location place) {
  const auto fail_at = [&](size_t column, std::string_view message) {
    place.column = static_cast<int>(column) + 1;
    place.fail(message);
  };
  const size_t content = line.find_first_not_of(" \t");
  if (content == std::string_view::npos || line[content] == '#') return;
  const size_t tab = line.find('\t');
  if (tab < line.find_first_not_of(" \t-"))
    fail_at(tab, "this line is indented with a tab, and YAML takes only spaces");
  if (line.starts_with("```")) fail_at(0, "this line is a Markdown fence, and not YAML");
  if (line.starts_with("<<<<<<<") || line.starts_with("=======") || line.starts_with(">>>>>>>"))
    fail_at(0, "this line marks a merge conflict");
  const size_t space = line.find(kNoBreakSpace);
  if (space != std::string_view::npos &&
      (space == content || line[space - 1] == ':' || line[space - 1] == '-'))
    fail_at(space, kNoBreakSpaceMessage);
}

}  // namespace

void require_printable(std::string_view text, const Location& file) {
  const auto* control =
      std::ranges::find_if(text, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; });
  if (control == text.end()) return;
  const std::string_view before(text.begin(), control);
  const Location place{file.file, static_cast<int>(std::ranges::count(before, '\n')) + 1,
                       static_cast<int>(before.size() - before.rfind('\n'))};
  if (*control == '\0')
    place.fail("this is not text: the file is binary, cut short, or mixes UTF-16 with UTF-8");
  place.fail(
      fmt::format("YAML does not allow this control character; in double quotes, write it as \\x{:02x}",
                  static_cast<int>(*control)));
}

void blame_common_mistakes(std::string_view text, const Location& parser_error) {
  // A mistake often shows only on the next line that has content. Further off, a tab may be a legal one.
  Location place{parser_error.file, 1};
  std::string_view earlier;
  Location earlier_place = place;
  for (; !text.empty(); ++place.line) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const size_t content = line.find_first_not_of(" \t");
    if (content == std::string_view::npos || line[content] == '#') continue;
    if (place.line >= parser_error.line) {
      blame_line(earlier, earlier_place);
      return blame_line(line, place);
    }
    earlier = line;
    earlier_place = place;
  }
  blame_line(earlier, earlier_place);
}

}  // namespace conform
