#include "harness/suite/stock_operators.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "harness/suite/read_definition.h"
#include "harness/system/errors.h"
#include "references/formula/formula.h"
#include "references/operators/registry.h"

namespace conform {
namespace {

// Each file starts with kOpening.
constexpr std::string_view kDefinitions =
#include "embedded/stock_operators.inc"
    ;
constexpr std::string_view kOpening = "---\nname: ";

struct StockFile {
  std::string_view text;
  std::once_flag once;
  std::shared_ptr<const Operator> op;
};

std::map<std::string_view, StockFile>& stock_files() {
  static std::map<std::string_view, StockFile> files = [] {
    std::map<std::string_view, StockFile> by_name;
    for (std::string_view rest = kDefinitions; !rest.empty();) {
      const std::string_view text = rest.substr(0, rest.find(kOpening, 1));
      const std::string_view from_name = text.substr(kOpening.size());
      by_name[from_name.substr(0, from_name.find('\n'))].text = text;
      rest.remove_prefix(text.size());
    }
    return by_name;
  }();
  return files;
}

std::shared_ptr<const Operator> stock_operator(std::string_view name) {
  const auto found = stock_files().find(name);
  if (found == stock_files().end()) return nullptr;
  StockFile& file = found->second;
  std::call_once(file.once, [&] {
    const FindCallee find_callee = [](const std::string& callee, const Location& place) {
      std::shared_ptr<const Operator> op = stock_operator(callee);
      if (!op) place.fail(fmt::format("there is no stock operator '{}'", callee));
      return op;
    };
    const std::vector<YamlPointer> documents =
        parse_yaml(std::string(file.text), fmt::format("references/operators/{}.yaml", name));
    Operator op = *read_definition(Field(*documents.at(0), nullptr, "an operator"), true, find_callee);
    attach_code(op);
    check_definition(op);
    file.op = std::make_shared<Operator>(std::move(op));
  });
  return file.op;
}

}  // namespace

std::vector<std::string_view> stock_operator_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, file] : stock_files()) names.push_back(name);
  return names;
}

std::vector<std::string_view> first_release_operator_names() {
  std::vector<std::string_view> names = stock_operator_names();
  std::erase_if(names, [](std::string_view name) {
    return stock_files().at(name).text.find("\nreleased: true\n") == std::string_view::npos;
  });
  return names;
}

std::vector<const Operator*> all_operators() {
  std::vector<const Operator*> operators;
  for (const auto& [name, file] : stock_files()) operators.push_back(find_operator(name));
  return operators;
}

const Operator* find_operator(std::string_view name) { return stock_operator(name).get(); }

}  // namespace conform
