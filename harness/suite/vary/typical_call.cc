#include "harness/suite/vary/typical_call.h"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/suite/derive/choice.h"
#include "harness/suite/selection.h"
#include "harness/suite/storage.h"
#include "harness/suite/strict_tags.h"
#include "harness/system/errors.h"

namespace conform {
namespace {

bool is_skipped(const TypicalCall& call, const std::string& suffix) {
  if (call.skipped.empty()) return false;
  const std::vector<std::string> parts = split_at_commas(suffix);
  const auto is_met = [&](const std::string& glob) {
    return std::ranges::any_of(parts, [&](const std::string& part) { return glob_matches(glob, part); });
  };
  return std::ranges::any_of(call.skipped,
                             [&](const auto& globs) { return std::ranges::all_of(globs, is_met); });
}

void add_tag(Case& problem, const std::string& tag) {
  if (!is_tagged(problem, tag)) problem.tags.push_back(tag);
}

bool apply_oddities(const std::vector<Oddity>& oddities, Case& problem) {
  bool has_moved = false;
  for (const Oddity& oddity : oddities) {
    if (!oddity.apply(problem)) return false;
    has_moved |= oddity.kind != Oddity::Kind::values && oddity.kind != Oddity::Kind::graph;
    if (oddity.kind == Oddity::Kind::view) add_tag(problem, "strided");
    if (oddity.kind == Oddity::Kind::storage) add_tag(problem, "shared_storage");
    if (oddity.kind == Oddity::Kind::graph) add_tag(problem, "fusion");
    if (oddity.kind != Oddity::Kind::far_offsets) continue;
    add_tag(problem, "far_offsets");
    problem.tier = Tier::huge;
  }
  return !has_moved || (infer_again(problem) && !problem.inference.refusal && !find_storage_fault(problem));
}

}  // namespace

bool is_variation(const Case& problem) { return problem.is_derived && is_tagged(problem, kVariedTag); }

std::vector<std::string> split_at_commas(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream >> std::ws, part, ',');) parts.push_back(part);
  return parts;
}

Variation TypicalCall::typical(size_t point) const {
  Variation variation{.point = point, .options = std::vector<size_t>(options.size())};
  for (const Size& size : sizes) variation.sizes.push_back(size.typical);
  return variation;
}

std::vector<std::string> TypicalCall::changes_of(const Variation& variation) const {
  std::vector<std::string> parts;
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (variation.sizes[i] != sizes[i].typical)
      parts.push_back(fmt::format("{}={}", sizes[i].name, variation.sizes[i]));
  }
  for (size_t i = 0; i < options.size(); ++i) {
    if (variation.options[i] != 0) parts.push_back(options[i][variation.options[i]]);
  }
  for (const Oddity& oddity : variation.oddities) parts.push_back(oddity.input + "=" + oddity.label);
  if (!variation.after) return parts;
  std::string earlier = variation.after->point == variation.point
                            ? fmt::format("{}", fmt::join(changes_of(*variation.after), ","))
                            : points[variation.after->point];
  std::ranges::replace(earlier, ',', '+');
  std::ranges::replace(earlier, '=', ':');
  parts.push_back("after=" + (earlier.empty() ? "typical" : earlier));
  return parts;
}

std::optional<Case> TypicalCall::try_make(const Variation& variation) const {
  try {
    return make(variation);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<Case> TypicalCall::case_of(const Variation& variation, const Case* made) const {
  const std::vector<std::string> changes = changes_of(variation);
  std::vector<std::string> parts = changes;
  if (!points[variation.point].empty()) parts.insert(parts.begin(), points[variation.point]);
  const std::string suffix = fmt::format("{}", fmt::join(parts, ","));
  if (is_skipped(*this, suffix)) return std::nullopt;
  std::optional<Case> problem = made != nullptr ? *made : try_make(variation);
  if (!problem || !apply_oddities(variation.oddities, *problem)) return std::nullopt;
  if (variation.after) {
    std::optional<Case> earlier = case_of(*variation.after);
    if (!earlier) return std::nullopt;
    problem->after = std::make_shared<Case>(std::move(*earlier));
    add_tag(*problem, "sequence");
  }
  problem->name = name;
  problem->id = problem->stream = name + (suffix.empty() ? "" : "@" + suffix);
  add_tag(*problem, std::string(kVariedTag));
  if (!changes.empty()) {
    problem->is_derived = true;
    problem->tier = std::max(problem->tier, Tier::full);
    problem->about += fmt::format("{}Changed from the typical call: {}.", problem->about.empty() ? "" : " ",
                                  fmt::join(changes, ", "));
  }
  return problem;
}

}  // namespace conform
