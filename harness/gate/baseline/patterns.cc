#include "harness/gate/baseline/patterns.h"

#include <map>

namespace conform {
namespace {

// A bracket that is not closed, as in the id "cat@shape=[]", stands for itself.
bool is_wildcard(std::string_view pattern, size_t at) {
  return pattern[at] == '*' || pattern[at] == '?' ||
         (pattern[at] == '[' && pattern.find(']', at + 2) != std::string_view::npos);
}

std::vector<size_t> numbers_at(const std::unordered_multimap<std::string, size_t>& map,
                               const std::string& key) {
  const auto [first, last] = map.equal_range(key);
  std::vector<size_t> numbers;
  for (auto entry = first; entry != last; ++entry) numbers.push_back(entry->second);
  return numbers;
}

}  // namespace

std::string pattern_for(const std::string& text) {
  std::string pattern;
  for (size_t at = 0; at < text.size(); ++at) {
    if (is_wildcard(text, at) || text[at] == '\\') pattern += '\\';
    pattern += text[at];
  }
  return pattern;
}

FixedStart fixed_start_of(const std::string& pattern) {
  FixedStart start;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (is_wildcard(pattern, at)) return start;
    if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
    start.text += pattern[at];
  }
  start.is_whole = true;
  return start;
}

void PatternIndex::add(const std::string& pattern) {
  const size_t number = patterns_.size();
  patterns_.push_back(pattern);
  by_text_.emplace(pattern, number);
  const FixedStart start = fixed_start_of(pattern);
  if (!start.is_whole) {
    globs_by_start_.emplace(start.text, number);
    start_lengths_.insert(start.text.size());
  } else if (start.text != pattern) {
    by_text_.emplace(start.text, number);
  }
}

std::vector<PatternIndex::Hit> PatternIndex::find(const std::string& id) const {
  const std::string name(name_in(id));
  std::map<size_t, bool> exact_by_number;
  for (const size_t number : numbers_at(by_text_, id)) exact_by_number.emplace(number, true);
  for (const size_t number : numbers_at(by_text_, name)) exact_by_number.emplace(number, false);
  for (const size_t length : start_lengths_) {
    if (length > id.size()) break;
    for (const size_t number : numbers_at(globs_by_start_, id.substr(0, length))) {
      if (glob_matches(patterns_[number], id) || glob_matches(patterns_[number], name))
        exact_by_number.emplace(number, false);
    }
  }
  std::vector<Hit> hits;
  hits.reserve(exact_by_number.size());
  for (const auto& [number, is_exact] : exact_by_number) hits.push_back({number, is_exact});
  return hits;
}

}  // namespace conform
