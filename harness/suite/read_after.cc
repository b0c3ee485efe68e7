#include "harness/suite/read_after.h"

#include <algorithm>

namespace conform {
namespace {

void add_entry(YamlNode& map, const YamlPointer& key, const YamlNode& value) {
  map.keys.push_back(key);
  map.items.push_back(std::make_shared<YamlNode>(value));
}

YamlPointer key_in(const Field& map, std::string_view name) {
  const std::vector<YamlPointer>& keys = map.node().keys;
  const auto found = std::ranges::find(keys, name, &YamlNode::text);
  return found == keys.end() ? nullptr : *found;
}

// A null among the changes removes its key. Changes that name every key give the order too.
YamlNode merged_by_name(const Field& base, const Field& changes) {
  std::map<std::string_view, Field> values;
  for (const auto& [key, value] : changes.entries()) values.emplace(key.text(), value);
  bool names_all = true;
  for (const auto& [key, value] : base.entries()) {
    if (!value.is_null() && values.emplace(key.text(), value).second) names_all = false;
  }
  YamlNode merged{.kind = YamlNode::Kind::map, .location = changes.location()};
  for (const Field* source : {names_all ? &changes : &base, &changes}) {
    for (const YamlPointer& key : source->node().keys) {
      const auto value = values.extract(key->text);
      if (value && !value.mapped().is_null()) add_entry(merged, key, value.mapped().node());
    }
  }
  return merged;
}

// `op` in one and `graph` in the other leave nothing to inherit of the call itself.
bool is_inherited(std::string_view key, const Field& after) {
  if (after.find("op")) return key != "graph" && key != "outputs";
  return !after.find("graph") || (key != "op" && key != "attrs");
}

}  // namespace

YamlNode entry_of_earlier_call(const Field& entry, const Field& after) {
  const std::vector<std::string_view> keys = {"dtype", "inputs", "attrs",  "in_place",
                                              "op",    "graph",  "outputs"};
  after.allow_keys(keys, "key of `after`");
  if (const auto dtype = after.find("dtype"); dtype && dtype->is_list())
    dtype->fail("`after` takes one dtype. For several, name an axis of the matrix, as in `dtype: $earlier`");
  YamlNode earlier{.kind = YamlNode::Kind::map, .location = after.location()};
  for (const std::string_view key : keys) {
    const std::optional<Field> own = after.find(key);
    const std::optional<Field> inherited = is_inherited(key, after) ? entry.find(key) : std::nullopt;
    const bool merges = key == "inputs" || key == "attrs" || key == "in_place";
    if (own) {
      add_entry(earlier, key_in(after, key),
                merges ? merged_by_name(inherited.value_or(*own), *own) : own->node());
    } else if (inherited) {
      add_entry(earlier, key_in(entry, key), inherited->node());
    }
  }
  return earlier;
}

}  // namespace conform
