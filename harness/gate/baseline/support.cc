#include "harness/gate/baseline/support.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace conform {
namespace {

constexpr std::string_view kAll = "all";
constexpr std::string_view kNot = "not ";
// Each pair of axes costs a pass over the cases.
constexpr size_t kMostPairedAxes = 12;

// "dtype=f16" and "m=3". A comma that no axis follows is part of a value.
using Values = std::vector<std::string_view>;

std::string_view axis_of(std::string_view value) { return value.substr(0, value.find('=')); }

Values split_values(std::string_view text) {
  Values values;
  size_t start = 0;
  for (size_t comma = text.find(','); comma != std::string_view::npos; comma = text.find(',', comma + 1)) {
    if (text.find('=', comma) >= text.find(',', comma + 1)) continue;
    values.push_back(text.substr(start, comma - start));
    start = text.find_first_not_of(' ', comma + 1);
  }
  if (start < text.size()) values.push_back(text.substr(start));
  return values;
}

std::string_view suffix_of(std::string_view id) {
  const size_t at = id.find('@');
  return at == std::string_view::npos ? "" : id.substr(at + 1);
}

// The values on these axes as a rule, or nothing if one of the axes is absent.
std::optional<std::string> project(const Values& values, const std::vector<std::string>& axes) {
  std::string rule;
  for (const std::string& axis : axes) {
    const auto found = std::ranges::find(values, axis, axis_of);
    if (found == values.end()) return std::nullopt;
    rule.append(rule.empty() ? "" : ",").append(*found);
  }
  return rule;
}

std::string rule_for(std::string_view values, bool supported) {
  // A name may have any text after an @. Where that would read as another rule or as none, the @ stays.
  const bool is_ambiguous = !values.empty() && (values.find('=') == std::string_view::npos ||
                                                values.starts_with(kNot) || values.starts_with('@'));
  return std::string(supported ? "" : kNot)
      .append(is_ambiguous ? "@" : "")
      .append(values.empty() ? kAll : values);
}

std::string_view values_in_rule(std::string_view rule) {
  if (rule.starts_with(kNot)) rule.remove_prefix(kNot.size());
  if (rule.starts_with('@')) return rule.substr(1);
  return rule == kAll ? "" : rule;
}

// Gives each case that the rules are wrong about a rule of its own. A case with fewer values goes first,
// since its rule may cover one with more.
std::vector<std::string> corrected(SupportRules rules, const std::vector<CaseSupport>& cases) {
  std::multimap<size_t, const CaseSupport*> by_size;
  for (const CaseSupport& one : cases) by_size.emplace(split_values(suffix_of(one.id)).size(), &one);
  for (const auto& [size, one] : by_size) {
    if (rules.support(one->id) != one->supported) rules.add(rule_for(suffix_of(one->id), one->supported));
  }
  return rules.texts();
}

// The cases that share one or two values, where all are supported or none is.
struct Slice {
  std::string values;
  std::vector<size_t> cases;
};

std::vector<std::vector<std::string>> axis_choices(const std::vector<Values>& values) {
  std::vector<std::string> axes;
  for (const Values& own : values) {
    for (const std::string_view value : own) {
      if (axes.size() < kMostPairedAxes && std::ranges::count(axes, axis_of(value)) == 0)
        axes.emplace_back(axis_of(value));
    }
  }
  std::vector<std::vector<std::string>> choices;
  choices.reserve(axes.size() * axes.size());
  for (const std::string& axis : axes) choices.push_back({axis});
  for (size_t i = 0; i < axes.size(); ++i) {
    for (size_t k = i + 1; k < axes.size(); ++k) choices.push_back({axes[i], axes[k]});
  }
  return choices;
}

// Largest first.
std::vector<Slice> uniform_slices(const std::vector<CaseSupport>& cases) {
  std::vector<Values> values;
  values.reserve(cases.size());
  for (const CaseSupport& one : cases) values.push_back(split_values(suffix_of(one.id)));
  std::vector<Slice> slices;
  for (const std::vector<std::string>& axes : axis_choices(values)) {
    std::map<std::string, std::vector<size_t>> members;
    for (size_t i = 0; i < cases.size(); ++i) {
      if (const auto shared = project(values[i], axes)) members[*shared].push_back(i);
    }
    for (auto& [shared, indices] : members) {
      const bool supported = cases[indices.front()].supported;
      if (std::ranges::all_of(indices, [&](size_t i) { return cases[i].supported == supported; }))
        slices.push_back({shared, std::move(indices)});
    }
  }
  std::ranges::stable_sort(slices, std::greater(), [](const Slice& slice) { return slice.cases.size(); });
  return slices;
}

// Rules that list the supported cases, or else the unsupported ones after "all".
std::vector<std::string> listing(bool supported, const std::vector<Slice>& slices,
                                 const std::vector<CaseSupport>& cases) {
  SupportRules rules;
  if (!supported) rules.add(std::string(kAll));
  std::vector<char> listed(cases.size());
  for (const Slice& slice : slices) {
    if (cases[slice.cases.front()].supported != supported) continue;
    if (std::ranges::count_if(slice.cases, [&](size_t i) { return listed[i] == 0; }) < 2) continue;
    rules.add(rule_for(slice.values, supported));
    for (const size_t i : slice.cases) listed[i] = 1;
  }
  return corrected(std::move(rules), cases);
}

}  // namespace

bool is_support_rule(std::string_view text) {
  if (text.starts_with(kNot)) text.remove_prefix(kNot.size());
  return text == kAll || text.starts_with('@') || text.find('=') != std::string_view::npos;
}

bool gives_support(std::string_view rule) { return !rule.starts_with(kNot); }

SupportRules::SupportRules(const std::vector<std::string>& rules) {
  for (const std::string& rule : rules) add(rule);
}

void SupportRules::add(const std::string& rule) {
  const Values values = split_values(values_in_rule(rule));
  std::vector<std::string> axes;
  for (const std::string_view value : values) axes.emplace_back(axis_of(value));
  std::ranges::sort(axes);
  const auto [place, is_new] = places_[axes].emplace(project(values, axes).value_or(""), texts_.size());
  if (!is_new) texts_[std::exchange(place->second, texts_.size())].clear();
  texts_.push_back(rule);
}

bool SupportRules::support(std::string_view id) const {
  const Values values = split_values(suffix_of(id));
  std::optional<size_t> last;
  for (const auto& [axes, places] : places_) {
    const std::optional<std::string> own = project(values, axes);
    const auto place = own ? places.find(*own) : places.end();
    if (place != places.end()) last = std::max(last.value_or(0), place->second);
  }
  return last && gives_support(texts_[*last]);
}

std::vector<std::string> SupportRules::texts() const {
  std::vector<std::string> texts = texts_;
  std::erase(texts, "");
  return texts;
}

std::vector<std::string> update_support(const std::vector<std::string>& old,
                                        const std::vector<CaseSupport>& cases, bool is_whole_name) {
  SupportRules rules(old);
  if (std::ranges::all_of(cases,
                          [&](const CaseSupport& one) { return rules.support(one.id) == one.supported; }))
    return old;
  if (!is_whole_name) return corrected(std::move(rules), cases);
  if (std::ranges::all_of(cases, &CaseSupport::supported)) return {std::string(kAll)};
  const std::vector<Slice> slices = uniform_slices(cases);
  std::vector<std::string> supported = listing(true, slices, cases);
  std::vector<std::string> unsupported = listing(false, slices, cases);
  return supported.size() <= unsupported.size() ? std::move(supported) : std::move(unsupported);
}

}  // namespace conform
