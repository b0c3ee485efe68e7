#include "harness/suite/selection.h"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "harness/suite/exclusions.h"
#include "harness/system/errors.h"
#include "references/tensor/parallel.h"
#include "references/tensor/suggest.h"

namespace conform {
namespace {

bool has_tag(const std::string& tag, const Case& problem) {
  return std::ranges::count(problem.tags, tag) > 0;
}

bool calls_op(const std::string& op, const Case& problem) {
  if (problem.is_graph && op == problem.op_name()) return true;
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

[[noreturn]] void reject_empty(Selection selection, const std::vector<Case>& cases) {
  const std::string_view given = tier_names()[static_cast<size_t>(selection.tier)];
  for (const Tier tier : {Tier::full, Tier::huge}) {
    selection.tier = tier;
    if (std::ranges::any_of(cases, [&](const Case& problem) { return is_selected(selection, problem); })) {
      throw InputError(fmt::format("no case is in tier {}; try --tier {}", given,
                                   tier_names()[static_cast<size_t>(tier)]));
    }
  }
  throw InputError(fmt::format("the filters and tags leave none of the {} cases", cases.size()));
}

}  // namespace

bool glob_matches(const std::string& pattern, const std::string& text) {
  return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool matches(const std::string& pattern, const Case& problem) {
  return glob_matches(pattern, problem.id) || glob_matches(pattern, problem.name);
}

std::string_view reason_to_exclude(const Selection& selection, const Case& problem) {
  if (!selection.ops.empty() && !any_applies(selection.ops, problem, calls_op)) return "op";
  if (problem.tier > selection.tier) return "tier";
  if (!selection.filters.empty() && !any_applies(selection.filters, problem, matches)) return "filter";
  if (!selection.tags.empty() && !any_applies(selection.tags, problem, has_tag)) return "tag";
  if (any_applies(selection.excludes, problem, matches)) return "exclude";
  return any_applies(selection.excluded_tags, problem, has_tag) ? "exclude-tag" : "";
}

bool is_selected(const Selection& selection, const Case& problem) {
  return reason_to_exclude(selection, problem).empty();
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

void apply_selection(const Selection& selection, std::vector<Case>& cases, Exclusions& excluded) {
  require_each_applies(selection, cases);
  if (std::ranges::none_of(cases, [&](const Case& problem) { return is_selected(selection, problem); }))
    reject_empty(selection, cases);
  std::erase_if(cases, [&](const Case& problem) {
    const std::string_view reason = reason_to_exclude(selection, problem);
    if (!reason.empty()) excluded.add(problem, reason);
    return !reason.empty();
  });
}

}  // namespace conform
