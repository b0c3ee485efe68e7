#include "references/tensor/suggest.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace conform {
namespace {

// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) ==
           std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      cost[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      cost[i][j] =
          std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string_view>& choices) {
  constexpr size_t kLongestShown = 80;
  constexpr size_t kMostListed = 24;
  name = name.substr(0, kLongestShown);
  if (choices.empty()) return fmt::format("unknown {} '{}'; there are none here", what, name);
  const std::string_view nearest = *std::ranges::min_element(choices, {}, [&](std::string_view choice) {
    return edit_distance(name, choice.substr(0, kLongestShown));
  });
  std::string message = fmt::format("unknown {} '{}'; did you mean '{}'?", what, name, nearest);
  if (choices.size() > 1 && choices.size() <= kMostListed) {
    message += fmt::format(" The choices are {}.", fmt::join(choices, ", "));
  }
  return message;
}

}  // namespace conform
