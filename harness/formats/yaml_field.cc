#include "harness/formats/yaml_field.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "harness/formats/yaml_scalars.h"
#include "references/tensor/suggest.h"

namespace conform {
namespace {

constexpr int kMostSubstitutions = 8;

bool is_variable(const YamlNode& node) {
  const std::string& text = node.text;
  return text.size() > 1 && text[0] == '$' && std::isdigit(static_cast<unsigned char>(text[1])) == 0 &&
         std::all_of(text.begin() + 1, text.end(),
                     [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; });
}

// What Field would refuse, a name that is unknown or stands for itself, counts as plain text.
int64_t size_of_node(const YamlNode& node, const Bindings& bindings, int substitutions, int64_t most) {
  if (is_variable(node) && substitutions < kMostSubstitutions) {
    const auto found = bindings.values.find(std::string_view(node.text).substr(1));
    if (found != bindings.values.end())
      return size_of_node(*found->second, bindings, substitutions + 1, most);
  }
  if (node.items.empty()) return node.expanded_size;
  int64_t size = 1;
  for (const YamlPointer& key : node.keys) size += key->expanded_size;
  for (size_t i = 0; i < node.items.size() && size <= most; ++i)
    size += size_of_node(*node.items[i], bindings, substitutions, most - size);
  return size;
}

}  // namespace

int64_t Bindings::size_with_names_replaced(const YamlNode& node, int64_t most) const {
  return size_of_node(node, *this, 0, most);
}

Field::Field(const YamlNode& node, Bindings* bindings, std::string_view name)
    : node_(&node), bindings_(bindings), name_(name) {
  while (bindings_ != nullptr && is_variable(*node_)) {
    const std::string_view variable = std::string_view(node_->text).substr(1);
    const auto found = bindings_->values.find(variable);
    if (found == bindings_->values.end()) {
      std::vector<std::string_view> names;
      for (const auto& [known, value] : bindings_->values) names.push_back(known);
      fail(unknown_name("matrix name", variable, names));
    }
    if (++substitutions_ > kMostSubstitutions) fail(fmt::format("${} stands for itself", variable));
    node_ = found->second;
  }
}

Field Field::child(const YamlNode& node, std::string_view name) const {
  Field field(node, bindings_, name);
  field.substitutions_ += substitutions_;
  if (field.substitutions_ > kMostSubstitutions)
    node.location.fail(fmt::format("{} contains itself", node.text));
  return field;
}

void Field::expected(std::string_view kind) const {
  std::string found = fmt::format("'{}'", node_->text.substr(0, 80));
  if (is_null()) found = "nothing";
  if (is_list()) found = "a list";
  if (is_map()) found = "a map";
  fail(fmt::format("expected {} for {}, but found {}", kind, name_, found));
}

const std::string& Field::text() const {
  if (!is_scalar()) expected("text");
  return node_->text;
}

int64_t Field::integer() const {
  const std::optional<int64_t> value = parse_integer(node_->text);
  if (!value) expected("a whole number within 64 bits");
  return *value;
}

int64_t Field::non_negative() const {
  const int64_t value = integer();
  if (value < 0) expected("a whole number that is not negative");
  return value;
}

double Field::real() const {
  const std::optional<double> value = parse_real(node_->text);
  if (!value) expected("a number");
  return *value;
}

bool Field::boolean() const {
  const std::optional<bool> value = parse_boolean(node_->text);
  if (!value) expected("true or false");
  if (bindings_ != nullptr) bindings_->spellings[node_] = *value ? "true" : "false";
  return *value;
}

DType Field::dtype() const {
  if (const std::optional<DType> dtype = parse_dtype(text())) {
    if (bindings_ != nullptr) bindings_->spellings[node_] = name_of(*dtype);
    return *dtype;
  }
  std::vector<std::string_view> names;
  names.reserve(kCaseDTypes.size());
  for (const DType dtype : kCaseDTypes) names.push_back(name_of(dtype));
  fail(unknown_name("dtype", text(), names));
}

size_t Field::one_of(std::string_view what, const std::vector<std::string_view>& choices) const {
  const auto found = std::ranges::find(choices, text());
  if (found == choices.end()) fail(unknown_name(what, text(), choices));
  return static_cast<size_t>(found - choices.begin());
}

std::vector<Field> Field::items() const {
  if (!is_list()) expected("a list");
  std::vector<Field> fields;
  fields.reserve(node_->items.size());
  for (const YamlPointer& item : node_->items) fields.push_back(child(*item, name_));
  return fields;
}

std::vector<Field> Field::one_or_more() const { return is_list() ? items() : std::vector{*this}; }

Shape Field::integers() const {
  Shape values;
  for (const Field& item : items()) values.push_back(item.integer());
  return values;
}

void Field::require_map() const {
  if (!is_map()) expected("a map of keys and values");
}

std::vector<std::pair<Field, Field>> Field::entries() const {
  require_map();
  std::vector<std::pair<Field, Field>> pairs;
  pairs.reserve(node_->keys.size());
  for (size_t i = 0; i < node_->keys.size(); ++i) {
    pairs.emplace_back(Field(*node_->keys[i]), child(*node_->items[i], node_->keys[i]->text));
  }
  return pairs;
}

std::optional<Field> Field::find(std::string_view key) const {
  require_map();
  for (size_t i = 0; i < node_->keys.size(); ++i) {
    if (node_->keys[i]->text != key) continue;
    const Field value = child(*node_->items[i], node_->keys[i]->text);
    if (!value.is_null()) return value;
  }
  return std::nullopt;
}

Field Field::at(std::string_view key) const {
  if (const std::optional<Field> value = find(key)) return *value;
  fail(fmt::format("the key '{}' is missing from {}", key, name_ == "this" ? "this map" : name_));
}

void Field::allow_keys(const std::vector<std::string_view>& keys, std::string_view what) const {
  require_map();
  for (const YamlPointer& key : node_->keys) {
    if (std::ranges::count(keys, key->text) == 0) key->location.fail(unknown_name(what, key->text, keys));
  }
}

}  // namespace conform
