#include "harness/suite/own_operators.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/suite/limits.h"
#include "harness/suite/read_call.h"
#include "harness/suite/read_definition.h"
#include "harness/suite/stock_operators.h"
#include "harness/system/errors.h"
#include "references/formula/formula.h"
#include "references/tensor/suggest.h"

namespace conform {
namespace {

using SharedOperator = std::shared_ptr<const Operator>;

constexpr int64_t kCaseFileVersion = 1;

std::string where_defined(const Operator& op) { return location_of(op).file_and_line(); }

std::filesystem::path identity_of(const std::string& path) {
  std::error_code error;
  std::filesystem::path identity = std::filesystem::canonical(path, error);
  return error ? std::filesystem::path(path) : identity;
}

// Nothing, or why the two sets cannot serve one file. A case that conform writes holds all the definitions
// that it needs, so each name must mean one thing to them all.
std::optional<std::string> merge_into(FileOperators& all, OwnOperators& by_name, const FileOperators& more) {
  for (const Operator* op : more.subjects) {
    if (std::ranges::count(all.subjects, op) == 0) all.subjects.push_back(op);
  }
  for (const auto& [name, op] : *more.by_name) {
    if (const SharedOperator& first = by_name.emplace(name, op).first->second; first != op)
      return fmt::format("the operator '{}' is defined twice, at {} and at {}", name, where_defined(*first),
                         where_defined(*op));
  }
  if (by_name.size() <= kMostOperators) return std::nullopt;
  return fmt::format("this is past the limit of {} operators for one file", kMostOperators);
}

void require_one_meaning_each(const OwnOperators& operators) {
  for (const auto& [name, caller] : operators) {
    for (const SharedOperator& callee : caller->callees) {
      const auto own = operators.find(callee->name);
      if (!callee->is_stock || own == operators.end() || own->second == caller) continue;
      location_of(*own->second)
          .fail(fmt::format("'{}' would hide the stock operator that {} calls at {}; choose another name",
                            callee->name, name, where_defined(*caller)));
    }
  }
}

// Reads a file's definitions as they are called, so that they may come in any order.
class DefinitionReader {
 public:
  explicit DefinitionReader(OwnOperators& known) : known_(known) {}

  void declare(const Field& entry) {
    const Field name = entry.at("name");
    if (const auto first = known_.find(name.text()); first != known_.end())
      name.fail(fmt::format("the operator '{}' is already imported, from {}", name.text(),
                            where_defined(*first->second)));
    if (const auto [first, is_new] = entries_.emplace(name.text(), entry); !is_new)
      name.fail(fmt::format("the operator '{}' is repeated; it is first at {}", name.text(),
                            first->second.location().file_and_line()));
    names_.push_back(name.text());
    if (known_.size() + names_.size() > kMostOperators)
      name.fail(fmt::format("this is past the limit of {} operators for one file", kMostOperators));
  }

  std::vector<const Operator*> read_all() {
    std::vector<const Operator*> operators;
    operators.reserve(names_.size());
    for (const std::string& name : names_)
      operators.push_back(find(name, entries_.at(name).location()).get());
    return operators;
  }

 private:
  SharedOperator find(const std::string& name, const Location& call) {
    if (const auto known = known_.find(name); known != known_.end()) return known->second;
    const auto entry = entries_.find(name);
    const Operator* stock = find_operator(name);
    // An operator that shadows a stock one may be built on it.
    if (stock != nullptr && (entry == entries_.end() || (!path_.empty() && path_.back() == name)))
      return {SharedOperator(), stock};
    if (entry == entries_.end()) {
      std::vector<std::string_view> names = operator_names(&known_);
      std::ranges::copy_if(names_, std::back_inserter(names),
                           [&](const std::string& own) { return !known_.contains(own); });
      call.fail(unknown_name("operator", name, names));
    }
    if (const auto start = std::ranges::find(path_, name); start != path_.end())
      call.fail(fmt::format("an operator cannot call itself: {} calls {}",
                            fmt::join(start, path_.end(), " calls "), name));
    require_shallow(path_.size() + 1, call);
    path_.push_back(name);
    SharedOperator op = read(entry->second);
    path_.pop_back();
    return known_[name] = op;
  }

  SharedOperator read(const Field& entry) {
    SharedOperator op = read_definition(
        entry, false, [&](const std::string& name, const Location& call) { return find(name, call); });
    require_shallow(depth_of(*op), entry.location());
    try {
      check_definition(*op);
    } catch (const FormulaError& error) {
      throw InputError(error.what());
    }
    return op;
  }

  static void require_shallow(size_t depth, const Location& location) {
    if (depth > kMostNesting)
      location.fail(fmt::format("operators call one another past the limit of {} levels", kMostNesting));
  }

  size_t depth_of(const Operator& op) {
    if (const auto known = depths_.find(&op); known != depths_.end()) return known->second;
    size_t deepest = 0;
    for (const SharedOperator& callee : op.callees) deepest = std::max(deepest, depth_of(*callee));
    return depths_[&op] = deepest + 1;
  }

  OwnOperators& known_;
  std::map<std::string, Field> entries_;
  std::vector<std::string> names_;  // In file order.
  std::vector<std::string> path_;   // Each calls the next.
  std::map<const Operator*, size_t> depths_;
};

void add_with_callees(const Operator& op, std::set<const Operator*>& seen,
                      std::vector<const Operator*>& list) {
  if (op.is_stock || !seen.insert(&op).second) return;
  for (const SharedOperator& callee : op.callees) add_with_callees(*callee, seen, list);
  list.push_back(&op);
}

}  // namespace

std::vector<Field> case_file_documents(const std::vector<YamlPointer>& documents,
                                       const std::string& file_name) {
  if (documents.empty()) throw InputError(fmt::format("{}: the file is empty", file_name));
  std::vector<Field> fields;
  for (const YamlPointer& node : documents) {
    const Field& document = fields.emplace_back(*node, nullptr, "the file");
    // First, since a later version may have keys that this one does not know.
    const std::optional<Field> version = document.find("version");
    if (version && version->integer() != kCaseFileVersion)
      version->fail(fmt::format("this conform reads case files of version {}, not {}", kCaseFileVersion,
                                version->text()));
    document.allow_keys({"version", "cases", "define", "operators", "import", "inconclusive"});
    if (node == documents[0] && !version) document.fail("the file must say `version: 1`");
  }
  return fields;
}

FileOperators OperatorFiles::of(const std::vector<Field>& documents, const std::string& file_name) {
  const std::filesystem::path identity = identity_of(file_name);
  if (const auto known = read_.find(identity); known != read_.end()) return known->second;
  const auto by_name = std::make_shared<OwnOperators>();
  FileOperators file{by_name};
  open_.push_back(identity);
  for (const Field& document : documents) {
    const std::optional<Field> imports = document.find("import");
    for (const Field& name : imports ? imports->one_or_more() : std::vector<Field>()) {
      if (const auto clash = merge_into(file, *by_name, imported(name))) name.fail(*clash);
    }
  }
  open_.pop_back();
  DefinitionReader reader(*by_name);
  for (const Field& document : documents) {
    const std::optional<Field> entries = document.find("operators");
    for (const Field& entry : entries ? entries->items() : std::vector<Field>()) reader.declare(entry);
  }
  if (std::vector<const Operator*> defined = reader.read_all(); !defined.empty())
    file.subjects = std::move(defined);
  require_one_meaning_each(*by_name);
  return read_[identity] = file;
}

FileOperators OperatorFiles::of(const std::string& path) {
  if (const auto known = read_.find(identity_of(path)); known != read_.end()) return known->second;
  const std::vector<YamlPointer> documents = read_yaml_file(path);
  return of(case_file_documents(documents, path), path);
}

FileOperators OperatorFiles::imported(const Field& name) {
  if (!may_import_) name.fail("only a file can import another");
  std::string relative = name.text();
  std::ranges::replace(relative, '\\', '/');
  const std::string path = std::filesystem::path(*name.location().file).parent_path() / relative;
  if (std::error_code error; !std::filesystem::is_regular_file(path, error))
    name.fail(fmt::format("there is no file {} to import", path));
  if (std::ranges::count(open_, identity_of(path)) > 0)
    name.fail(fmt::format("circular import: {} leads back to this file", path));
  if (open_.size() > kMostNesting)
    name.fail(fmt::format("files import one another past the limit of {} levels", kMostNesting));
  FileOperators file = of(path);
  if (file.by_name->empty()) name.fail(fmt::format("{} has no operators to import", path));
  return file;
}

Location location_of(const Operator& op) {
  return {std::make_shared<std::string>(op.file), op.place.line, op.place.column};
}

FileOperators load_operators(const std::vector<std::string>& paths) {
  OperatorFiles files;
  const auto by_name = std::make_shared<OwnOperators>();
  FileOperators all{by_name};
  for (const std::string& path : paths) {
    const FileOperators file = files.of(path);
    if (file.by_name->empty())
      throw InputError(fmt::format("{}: it has no `operators`, and imports none", path));
    if (const auto clash = merge_into(all, *by_name, file))
      throw InputError(fmt::format("{}: {}", path, *clash));
  }
  require_one_meaning_each(*by_name);
  return all;
}

std::vector<const Operator*> own_operators_in(std::span<const Graph* const> graphs) {
  std::set<const Operator*> seen;
  std::vector<const Operator*> list;
  for (const Graph* graph : graphs) {
    for (const Node& node : graph->nodes) add_with_callees(*node.op, seen, list);
  }
  return list;
}

std::vector<const Operator*> own_operators_in(const Graph& graph) {
  return own_operators_in(std::array{&graph});
}

}  // namespace conform
