// Which of the loaded cases a command works on.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/suite/case.h"

namespace conform {

class Exclusions;

struct Selection {
  std::vector<std::string> filters;  // If there are any, a case must match one. Likewise `tags` and `ops`.
  std::vector<std::string> excludes;
  std::vector<std::string> tags;
  std::vector<std::string> excluded_tags;
  std::vector<std::string> ops;  // Names or globs. A graph matches by any of its nodes, and as "graph".
  Tier tier = Tier::full;
};

// As a glob, or to the letter.
bool glob_matches(const std::string& pattern, const std::string& text);

// A pattern matches a case by its id or its name.
bool matches(const std::string& pattern, const Case& problem);

// The first option that leaves the case out, without its dashes, or empty if none does.
std::string_view reason_to_exclude(const Selection& selection, const Case& problem);

bool is_selected(const Selection& selection, const Case& problem);

// Removes and returns the cases that meet the test, which runs in parallel.
std::vector<Case> take_out(std::vector<Case>& cases, const std::function<bool(const Case&)>& test);

// Removes the cases that are not selected, and counts them in `excluded`. Throws InputError if a filter or
// a tag matches nothing or no case is left, since that run would be green for checking nothing.
void apply_selection(const Selection& selection, std::vector<Case>& cases, Exclusions& excluded);

}  // namespace conform
