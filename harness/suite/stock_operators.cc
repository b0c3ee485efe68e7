#include "harness/suite/stock_operators.h"

#include <algorithm>

#include "harness/suite/read_definition.h"
#include "harness/system/errors.h"
#include "references/formula/formula.h"
#include "references/operators/registry.h"

namespace conform {
namespace {

constexpr std::string_view kDefinitions =
#include "embedded/stock_operators.inc"
    ;

std::vector<Operator> read_stock_operators() {
  const std::vector<YamlPointer> documents = parse_yaml(std::string(kDefinitions), "references/operators");
  const FindCallee read_named = [&](const std::string& name, const Location& /*place*/) {
    for (const YamlPointer& document : documents) {
      const Field entry(*document, nullptr, "an operator");
      if (entry.at("name").text() == name) return read_definition(entry, true, read_named);
    }
    throw InputError(fmt::format("there is no stock operator '{}'", name));
  };
  std::vector<Operator> operators;
  for (const YamlPointer& document : documents) {
    attach_code(
        operators.emplace_back(*read_definition(Field(*document, nullptr, "an operator"), true, read_named)));
    check_definition(operators.back());
  }
  return operators;
}

}  // namespace

std::span<const Operator> all_operators() {
  static const std::vector<Operator> kOperators = read_stock_operators();
  return kOperators;
}

const Operator* find_operator(std::string_view name) {
  const std::span<const Operator> operators = all_operators();
  const auto found = std::ranges::find(operators, name, &Operator::name);
  return found == operators.end() ? nullptr : &*found;
}

}  // namespace conform
