#include "harness/gate/baseline/comments.h"

#include <algorithm>
#include <utility>

namespace conform {
namespace {

// How many '#' each value holds, by the line and column of its start.
using MarkCounts = std::map<std::pair<int, int>, int64_t>;

void count_marks(const YamlNode& node, MarkCounts& counts) {
  if (const int64_t count = std::ranges::count(node.text, '#'); count > 0)
    counts[{node.location.line, node.location.column}] = count;
  for (const YamlPointer& key : node.keys) count_marks(*key, counts);
  for (const YamlPointer& item : node.items) count_marks(*item, counts);
}

}  // namespace

// After a value starts, as many '#' as its text holds are its own, however it is quoted. Any other starts a
// comment.
CommentFinder::CommentFinder(std::string_view text, const std::vector<YamlPointer>& documents) {
  MarkCounts counts;
  for (const YamlPointer& document : documents) count_marks(*document, counts);
  auto next_value = counts.begin();
  int64_t marks_in_values = 0;
  Comments waiting;
  int number = 1;
  for (; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    size_t mark = line.find('#');
    for (; mark != std::string_view::npos; mark = line.find('#', mark + 1)) {
      const std::pair place(number, static_cast<int>(mark) + 1);
      for (; next_value != counts.end() && next_value->first <= place; ++next_value)
        marks_in_values = next_value->second;
      if (marks_in_values == 0) break;
      --marks_in_values;
    }
    if (mark != std::string_view::npos)
      waiting.emplace_back(line.substr(mark, line.find_last_not_of(" \t") + 1 - mark));
    if (line.find_first_not_of(" \t") == mark) continue;
    for (std::string& comment : std::exchange(waiting, {})) by_line_.emplace(number, std::move(comment));
  }
  for (std::string& comment : waiting) by_line_.emplace(number, std::move(comment));
}

Comments CommentFinder::take(int first_line, int last_line) {
  Comments comments;
  auto next = by_line_.lower_bound(first_line);
  for (; next != by_line_.end() && next->first <= last_line; next = by_line_.erase(next))
    comments.push_back(std::move(next->second));
  return comments;
}

}  // namespace conform
