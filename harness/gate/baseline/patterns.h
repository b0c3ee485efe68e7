// Ids, names and globs, and finding those of many that match a case.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "harness/suite/selection.h"

namespace conform {

// What comes before the @.
inline std::string_view name_in(std::string_view id) { return id.substr(0, id.find('@')); }

// A pattern that matches this text alone.
std::string pattern_for(const std::string& text);

// What every match starts with, and whether that is all of it.
struct FixedStart {
  std::string text;
  bool is_whole = false;
};
FixedStart fixed_start_of(const std::string& pattern);

// A search costs a look-up for each length of fixed start, and a comparison for each glob that it finds.
class PatternIndex {
 public:
  // Patterns are numbered from 0 as they are added.
  void add(const std::string& pattern);

  struct Hit {
    size_t pattern;
    bool is_exact;  // It is this very id, and no name or glob.
  };
  // In order of number, each once.
  [[nodiscard]] std::vector<Hit> find(const std::string& id) const;

 private:
  std::vector<std::string> patterns_;
  std::unordered_multimap<std::string, size_t> by_text_;
  std::unordered_multimap<std::string, size_t> globs_by_start_;
  std::set<size_t> start_lengths_;
};

}  // namespace conform
