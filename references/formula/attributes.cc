#include "references/formula/attributes.h"

#include <stdexcept>

#include <fmt/format.h>

namespace conform {

std::string to_string(const AttrValue& value) {
  return std::visit(
      []<class T>(const T& held) -> std::string {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return "none";
        } else if constexpr (std::is_same_v<T, Shape>) {
          return to_string(held);
        } else {
          return fmt::format("{}", held);
        }
      },
      value);
}

const AttrValue& Attributes::at(std::string_view name) const {
  const auto found = values.find(name);
  if (found == values.end()) throw std::logic_error(fmt::format("no attribute {} in the signature", name));
  return found->second;
}

}  // namespace conform
