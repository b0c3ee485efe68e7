// The attributes of one operator call.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "references/tensor/shape.h"

namespace conform {

// monostate stands for an attribute that was left out and has no constant default.
using AttrValue = std::variant<std::monostate, int64_t, double, bool, std::string, Shape>;

std::string to_string(const AttrValue& value);

// Holds every attribute of the operator's signature, with defaults filled in.
struct Attributes {
  std::map<std::string, AttrValue, std::less<>> values;

  // Nothing if the attribute is absent or holds another type.
  template <class T>
  [[nodiscard]] std::optional<T> find(std::string_view name) const {
    const T* value = std::get_if<T>(&at(name));
    return value != nullptr ? std::optional<T>(*value) : std::nullopt;
  }

  template <class T>
  [[nodiscard]] const T& get(std::string_view name) const {
    return std::get<T>(at(name));
  }

  [[nodiscard]] const AttrValue& at(std::string_view name) const;
};

}  // namespace conform
