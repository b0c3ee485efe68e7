// Typed reading of a YAML tree, with `$name` replaced and with errors that name the place.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/formats/yaml_tree.h"
#include "references/tensor/dtype.h"
#include "references/tensor/shape.h"

namespace conform {

struct Bindings {
  std::map<std::string, const YamlNode*, std::less<>> values;
  // The one spelling of each value that was read as a dtype or a truth value, for ids.
  std::map<const YamlNode*, std::string_view> spellings;

  // The node's size once each `$name` in it is replaced, or any number above `most`.
  [[nodiscard]] int64_t size_with_names_replaced(const YamlNode& node, int64_t most) const;
};

// Each reading function throws InputError if the value is of another kind.
class Field {
 public:
  // The node and the bindings must outlive the field. Without bindings, `$name` is ordinary text.
  explicit Field(const YamlNode& node, Bindings* bindings = nullptr, std::string_view name = "this");

  [[nodiscard]] const YamlNode& node() const { return *node_; }
  [[nodiscard]] const Location& location() const { return node_->location; }
  [[noreturn]] void fail(std::string_view message) const { location().fail(message); }

  [[nodiscard]] bool is_null() const { return node_->kind == YamlNode::Kind::null; }
  [[nodiscard]] bool is_scalar() const { return node_->kind == YamlNode::Kind::scalar; }
  [[nodiscard]] bool is_list() const { return node_->kind == YamlNode::Kind::list; }
  [[nodiscard]] bool is_map() const { return node_->kind == YamlNode::Kind::map; }

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] int64_t integer() const;
  [[nodiscard]] int64_t non_negative() const;
  [[nodiscard]] double real() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] DType dtype() const;
  // The position of the text among the choices. `what` names them in the error.
  [[nodiscard]] size_t one_of(std::string_view what, const std::vector<std::string_view>& choices) const;

  [[nodiscard]] std::vector<Field> items() const;
  // A list's items, or a single value as a list of one.
  [[nodiscard]] std::vector<Field> one_or_more() const;
  [[nodiscard]] Shape integers() const;

  // Keys and values, in file order.
  [[nodiscard]] std::vector<std::pair<Field, Field>> entries() const;
  // A key whose value is null counts as left out.
  [[nodiscard]] std::optional<Field> find(std::string_view key) const;
  [[nodiscard]] Field at(std::string_view key) const;
  void allow_keys(const std::vector<std::string_view>& keys, std::string_view what = "key") const;

 private:
  [[noreturn]] void expected(std::string_view kind) const;
  void require_map() const;
  [[nodiscard]] Field child(const YamlNode& node, std::string_view name) const;

  const YamlNode* node_;
  Bindings* bindings_;
  std::string_view name_;  // The nearest key, for errors.
  int substitutions_ = 0;  // On the way here, to catch a value that contains its own name.
};

}  // namespace conform
