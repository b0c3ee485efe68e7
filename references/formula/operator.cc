#include "references/formula/operator.h"

#include <filesystem>

namespace conform {

SourceLine Operator::source_of(int line) const {
  if (line >= 1 && line <= std::ssize(origins)) return origins[static_cast<size_t>(line) - 1];
  return {fmt::format("line {} of {}", line, std::filesystem::path(file).filename().string())};
}

std::string signature_of(const Operator& op) {
  std::string text = std::string(op.name) + "(";
  std::string_view separator;
  for (const InputSpec& input : op.inputs) {
    text += fmt::format("{}{}", separator, input.name);
    if (input.arity != Arity::required) text += input.arity == Arity::list ? "..." : "?";
    separator = ", ";
  }
  separator = "; ";
  for (const AttrSpec& attr : op.attrs) {
    text += fmt::format("{}{}", separator, attr.name);
    if (!std::holds_alternative<std::monostate>(attr.default_value)) {
      text += "=" + to_string(attr.default_value);
    } else if (!attr.required) {
      text += "?";
    }
    separator = ", ";
  }
  return text + ")";
}

}  // namespace conform
