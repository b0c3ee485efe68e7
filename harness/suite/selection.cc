#include "harness/suite/selection.h"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "harness/system/errors.h"
#include "references/tensor/parallel.h"
#include "references/tensor/suggest.h"

namespace conform {
namespace {

bool has_tag(const std::string& tag, const Case& problem) {
  return std::ranges::count(problem.tags, tag) > 0;
}

bool calls_op(const std::string& op, const Case& problem) {
  return std::ranges::any_of(problem.graph.nodes,
                             [&](const Node& node) { return glob_matches(op, node.op->name); });
}

template <class Test>
bool any_applies(const std::vector<std::string>& names, const Case& problem, const Test& test) {
  return std::ranges::any_of(names, [&](const std::string& name) { return test(name, problem); });
}

void require_each_applies(const Selection& selection, const std::vector<Case>& cases) {
  for (const std::string& filter : selection.filters) {
    if (std::ranges::none_of(cases, [&](const Case& problem) { return matches(filter, problem); })) {
      throw InputError(
          fmt::format("--filter '{}' matches none of the {} cases; `conform list` prints their ids", filter,
                      cases.size()));
    }
  }
  std::set<std::string_view> ops;
  for (const Case& problem : cases) {
    for (const Node& node : problem.graph.nodes) ops.insert(node.op->name);
  }
  for (const std::string& op : selection.ops) {
    if (std::ranges::none_of(cases, [&](const Case& problem) { return calls_op(op, problem); }))
      throw InputError("--op: among these cases, " + unknown_name("operator", op, {ops.begin(), ops.end()}));
  }
  std::set<std::string_view> tags;
  for (const Case& problem : cases) tags.insert(problem.tags.begin(), problem.tags.end());
  for (const std::string& tag : selection.tags) {
    if (!tags.contains(tag))
      throw InputError("--tag: " + unknown_name("tag", tag, {tags.begin(), tags.end()}));
  }
}

bool is_selected_in_any_tier(const Selection& selection, const Case& problem) {
  return (selection.filters.empty() || any_applies(selection.filters, problem, matches)) &&
         (selection.tags.empty() || any_applies(selection.tags, problem, has_tag)) &&
         (selection.ops.empty() || any_applies(selection.ops, problem, calls_op)) &&
         !any_applies(selection.excludes, problem, matches) &&
         !any_applies(selection.excluded_tags, problem, has_tag);
}

}  // namespace

bool glob_matches(const std::string& pattern, const std::string& text) {
  return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool matches(const std::string& pattern, const Case& problem) {
  return glob_matches(pattern, problem.id) || glob_matches(pattern, problem.name);
}

bool is_selected(const Selection& selection, const Case& problem) {
  return problem.tier <= selection.tier && is_selected_in_any_tier(selection, problem);
}

std::vector<Case> take_out(std::vector<Case>& cases, const std::function<bool(const Case&)>& test) {
  std::vector<uint8_t> meets(cases.size());
  parallel_chunks(std::ssize(cases), 1, [&](int64_t i, int64_t /*count*/) {
    meets[static_cast<size_t>(i)] = test(cases[static_cast<size_t>(i)]) ? 1 : 0;
  });
  std::vector<Case> kept;
  std::vector<Case> taken;
  for (size_t i = 0; i < cases.size(); ++i) (meets[i] != 0 ? taken : kept).push_back(std::move(cases[i]));
  cases = std::move(kept);
  return taken;
}

int64_t apply_selection(const Selection& selection, std::vector<Case>& cases) {
  require_each_applies(selection, cases);
  const int64_t loaded = std::ssize(cases);
  std::erase_if(cases, [&](const Case& problem) { return !is_selected_in_any_tier(selection, problem); });
  if (cases.empty()) throw InputError(fmt::format("the filters and tags leave none of the {} cases", loaded));
  const Tier lowest = std::ranges::min_element(cases, {}, &Case::tier)->tier;
  std::erase_if(cases, [&](const Case& problem) { return problem.tier > selection.tier; });
  if (cases.empty()) {
    throw InputError(fmt::format("no case is in tier {}; try --tier {}",
                                 tier_names()[static_cast<size_t>(selection.tier)],
                                 tier_names()[static_cast<size_t>(lowest)]));
  }
  return loaded - std::ssize(cases);
}

}  // namespace conform
