#include "harness/suite/read_call.h"

#include <algorithm>

#include <fmt/format.h>

#include "harness/formats/yaml_scalars.h"
#include "harness/suite/stock_operators.h"
#include "references/tensor/suggest.h"

namespace conform {
namespace {

std::vector<std::optional<Field>> in_file_order(const Field& inputs) {
  std::vector<std::optional<Field>> fields;
  const auto add = [&](const Field& field) {
    fields.push_back(field.is_null() ? std::nullopt : std::optional(field));
  };
  if (inputs.is_map()) {
    for (const auto& [name, value] : inputs.entries()) std::ranges::for_each(value.one_or_more(), add);
  } else {
    std::ranges::for_each(inputs.one_or_more(), add);
  }
  return fields;
}

}  // namespace

AttrValue read_attribute(const Field& field, const AttrSpec& spec) {
  const std::vector<std::string_view> words(spec.words.begin(), spec.words.end());
  if (spec.type == AttrType::word)
    return words.empty() ? field.text() : spec.words[field.one_of(spec.name, words)];
  if (field.is_scalar() && std::ranges::count(words, field.text()) > 0) return field.text();
  // Most likely a misspelt word.
  if (!words.empty() && field.is_scalar() && !parse_real(field.text()) && !parse_boolean(field.text()) &&
      !parse_dtype(field.text()))
    field.fail(unknown_name(spec.name, field.text(), words));
  switch (spec.type) {
    case AttrType::integer:
      return field.integer();
    case AttrType::real:
      return field.real();
    case AttrType::boolean:
      return field.boolean();
    case AttrType::integers:
      return field.integers();
    default:
      return std::string(name_of(field.dtype()));
  }
}

std::vector<std::string_view> operator_names(const OwnOperators* own) {
  std::vector<std::string_view> names = stock_operator_names();
  if (own == nullptr) return names;
  for (const auto& [name, op] : *own) {
    if (find_operator(name) == nullptr) names.push_back(name);
  }
  return names;
}

const Operator& read_operator(const Field& name, const OwnOperators* own) {
  if (own != nullptr && own->contains(name.text())) return *own->at(name.text());
  if (const Operator* stock = find_operator(name.text())) return *stock;
  name.fail(unknown_name("operator", name.text(), operator_names(own)) +
            " A file can define its own, under `operators`.");
}

Attributes read_attributes(const Field& owner, const Operator& op) {
  const std::optional<Field> given = owner.find("attrs");
  if (given) given->allow_keys(names_of(op.attrs), fmt::format("attribute of {}", op.name));
  Attributes attrs;
  for (const AttrSpec& spec : op.attrs) {
    const std::optional<Field> field = given ? given->find(spec.name) : std::nullopt;
    if (!field && spec.required) {
      given.value_or(owner).fail(fmt::format("{} needs the attribute '{}' under attrs", op.name, spec.name));
    }
    attrs.values.emplace(spec.name, field ? read_attribute(*field, spec) : spec.default_value);
  }
  return attrs;
}

std::vector<std::optional<Field>> match_inputs(const Field& inputs, const Operator& op) {
  std::vector<std::optional<Field>> fields;
  if (op.takes_list()) {
    fields = in_file_order(inputs);
    std::erase_if(fields, [](const std::optional<Field>& field) { return !field; });
    return fields;
  }
  if (inputs.is_map()) {
    inputs.allow_keys(names_of(op.inputs), fmt::format("input of {}", op.name));
    for (const InputSpec& spec : op.inputs) fields.push_back(inputs.find(spec.name));
  } else {
    fields = in_file_order(inputs);
    if (fields.size() > op.inputs.size())
      inputs.fail(fmt::format("these are too many inputs for {}", signature_of(op)));
    fields.resize(op.inputs.size());
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!fields[i] && op.inputs[i].arity == Arity::required) {
      inputs.fail(fmt::format("the input '{}' of {} is missing", op.inputs[i].name, signature_of(op)));
    }
  }
  return fields;
}

}  // namespace conform
