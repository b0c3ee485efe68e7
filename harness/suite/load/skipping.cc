#include "harness/suite/load/skipping.h"

#include <algorithm>

#include "harness/suite/exclusions.h"
#include "harness/suite/vary/variations.h"

namespace conform {
namespace {

std::string text_at_key(const Field& entry, std::string_view key, const char* otherwise) {
  const std::optional<Field> field = entry.find(key);
  return field ? field->text() : otherwise;
}

bool fits_any_glob(const std::vector<std::string>& globs, const std::string& text) {
  return globs.empty() ||
         std::ranges::any_of(globs, [&](const std::string& glob) { return glob_matches(glob, text); });
}

Tier tier_of_entry(const Field& entry) {
  const std::optional<Field> tier = entry.find("tier");
  return tier ? static_cast<Tier>(tier->one_of("tier", tier_names())) : Tier::full;
}

bool is_from_matrix(const Field& entry, std::string_view key) {
  return text_at_key(entry, key, "").starts_with('$');
}

// As reason_to_exclude, for all the entry's cases at once.
std::string_view reason_to_skip(const Selection& selection, const Field& entry, const Matrix& matrix) {
  if (entry.find("op") && !is_from_matrix(entry, "op") &&
      !fits_any_glob(selection.ops, entry.at("op").text()))
    return "op";
  if (!is_from_matrix(entry, "tier") && tier_of_entry(entry) > selection.tier) return "tier";
  const std::string name = text_at_key(entry, "name", "");
  bool is_matched = fits_any_glob(selection.filters, name) ||
                    (entry.find("vary") && may_select_variations(selection, name));
  for (size_t point = 0; point < matrix.size() && !is_matched; ++point) {
    Bindings bindings = matrix.bindings_at(point);
    is_matched = fits_any_glob(selection.filters, name + matrix.id_suffix(point, bindings));
  }
  return is_matched ? "" : "filter";
}

}  // namespace

bool skip_entry(const Selection& selection, const YamlNode& entry, const Matrix& matrix,
                Exclusions& excluded) {
  const Field plain(entry);
  const std::string_view reason = reason_to_skip(selection, plain, matrix);
  if (reason.empty()) return false;
  excluded.add_name(plain.at("name").text());
  // One point stands for all, unless they differ in operator or tier.
  const size_t points = is_from_matrix(plain, "op") || is_from_matrix(plain, "tier") ? matrix.size() : 1;
  for (size_t point = 0; point < points; ++point) {
    Bindings bindings = matrix.bindings_at(point);
    const Field bound(entry, &bindings);
    const std::string op = text_at_key(bound, "op", "graph");
    const std::string_view why = !plain.find("op") || fits_any_glob(selection.ops, op) ? reason : "op";
    excluded.add(op, why, tier_of_entry(bound), static_cast<int64_t>(matrix.size() / points));
    if (point == 0 && plain.find("vary")) excluded.add_varied_call(op, why, tier_of_entry(bound));
  }
  return true;
}

}  // namespace conform
