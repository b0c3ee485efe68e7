// The operators that case files define under `operators`, and bring in with `import`.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "harness/formats/yaml_field.h"
#include "harness/suite/case.h"

namespace conform {

// With their version and their keys checked. They refer to the nodes. Throws InputError.
std::vector<Field> case_file_documents(const std::vector<YamlPointer>& documents,
                                       const std::string& file_name);

struct FileOperators {
  std::shared_ptr<const OwnOperators> by_name;  // With those that it imports.
  // Those that it defines, in file order, or if there are none, those that it imports.
  std::vector<const Operator*> subjects;
};

// Reads each file's operators once, however often it is imported.
class OperatorFiles {
 public:
  // Text that came from no file has no folder to import from.
  explicit OperatorFiles(bool may_import = true) : may_import_(may_import) {}

  // These throw InputError.
  FileOperators of(const std::vector<Field>& documents, const std::string& file_name);
  FileOperators of(const std::string& path);

 private:
  FileOperators imported(const Field& name);

  bool may_import_;
  std::map<std::filesystem::path, FileOperators> read_;
  std::vector<std::filesystem::path> open_;  // Each imports the next.
};

Location location_of(const Operator& op);

// Those of several files as one. Throws InputError if a file has none, or two differ on a name.
FileOperators load_operators(const std::vector<std::string>& paths);

// The definitions that these need beyond the stock ones, each after those that it calls.
std::vector<const Operator*> own_operators_in(std::span<const Graph* const> graphs);
std::vector<const Operator*> own_operators_in(const Graph& graph);

}  // namespace conform
