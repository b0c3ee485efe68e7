#include "harness/suite/load/load_suite.h"

#include <algorithm>
#include <cctype>
#include <deque>
#include <filesystem>
#include <new>
#include <set>
#include <unordered_map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/formats/yaml_field.h"
#include "harness/suite/derive/suite.h"
#include "harness/suite/exclusions.h"
#include "harness/suite/load/skipping.h"
#include "harness/suite/load/varied_cases.h"
#include "harness/suite/own_operators.h"
#include "harness/suite/read_case.h"
#include "harness/suite/vary/read_vary.h"
#include "harness/system/errors.h"

namespace conform {
namespace {

namespace fs = std::filesystem;

constexpr size_t kVariationsPerPoint = 200;  // As the limits count them.

bool has_yaml_extension(const fs::path& path) {
  std::string extension = path.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension == ".yaml" || extension == ".yml";
}

// Hidden files and folders are editors' and tools' own. Links may lead to a folder again, or in a circle.
void search_folder(const fs::path& folder, std::set<fs::path>& searched, std::vector<std::string>& files) {
  if (!searched.insert(fs::canonical(folder)).second) return;
  const std::set<fs::directory_entry> entries(fs::directory_iterator(folder), fs::directory_iterator{});
  for (const fs::directory_entry& entry : entries) {
    if (entry.path().filename().string().starts_with('.')) continue;
    if (std::error_code broken_link; entry.is_directory(broken_link)) {
      search_folder(entry.path(), searched, files);
    } else if (has_yaml_extension(entry.path())) {
      files.push_back(entry.path().string());
    }
  }
}

std::vector<std::string> files_under(const std::string& path) {
  if (std::error_code error; !fs::is_directory(path, error)) return {path};
  std::vector<std::string> files;
  try {
    std::set<fs::path> searched;
    search_folder(path, searched, files);
  } catch (const fs::filesystem_error& failure) {
    throw InputError(
        fmt::format("{}: cannot search it: {}", failure.path1().string(), failure.code().message()));
  }
  if (files.empty()) throw InputError(fmt::format("{}: there is no .yaml or .yml file in this folder", path));
  std::ranges::sort(files);
  return files;
}

// Counts the cases of every file before it reads any.
class SuiteBuilder {
 public:
  explicit SuiteBuilder(bool may_import) : operator_files_(may_import) {}

  void add_file(const std::vector<YamlPointer>& nodes, const std::string& file_name) {
    const std::vector<Field> documents = case_file_documents(nodes, file_name);
    const FileOperators operators = operator_files_.of(documents, file_name);
    const size_t before = count_;
    for (const Field& document : documents) {
      const std::optional<Field> list =
          operators.by_name->empty() ? document.at("cases") : document.find("cases");
      if (!list) continue;
      if (list->items().empty() && operators.by_name->empty())
        list->fail("there are no cases, so this file would check nothing");
      const InconclusiveIds inconclusive = read_inconclusive(document);
      for (const YamlPointer& entry : list->node().items) add_entry(entry, operators, inconclusive);
    }
    if (count_ != before) return;
    for (const Operator* op : operators.subjects) {
      if (!derived_.insert(op).second) continue;
      const Location& file = documents[0].location();
      subjects_.push_back({op, operators.by_name, op->file == file_name ? location_of(*op) : file});
    }
  }

  std::vector<Case> finish(TensorFiles files, const Selection& selection = {},
                           std::vector<std::string>* warnings = nullptr, bool may_skip = false) {
    std::vector<std::string> unread;
    std::vector<Case> cases;
    std::vector<VariedEntry> calls;
    cases.reserve(count_);
    for (; !entries_.empty(); entries_.pop_front()) {
      const auto& [entry, matrix, operators, inconclusive] = entries_.front();
      if (may_skip && skip_entry(selection, *entry, matrix, excluded_)) continue;
      if (Field(*entry).find("vary")) {
        calls.push_back({read_typical_call(entry, matrix, operators, files), inconclusive});
        continue;
      }
      for (size_t point = 0; point < matrix.size(); ++point) {
        const Case& problem = cases.emplace_back(read_case(*entry, matrix, point, operators, files, limits_));
        if (problem.id != problem.name) claim(problem.id, problem.location, "the case id");
      }
    }
    for (Case& problem : varied_cases(calls, selection, excluded_)) {
      if (problem.id != problem.name) claim(problem.id, problem.location, "the case id");
      cases.push_back(std::move(problem));
    }
    for (const Subject& subject : subjects_) {
      std::vector<Case> derived =
          derive_suite(*subject.op, selection, warnings != nullptr ? *warnings : unread);
      note_unmade_variations(derived, selection, excluded_);
      for (Case& problem : derived) {
        problem.operators = subject.operators;
        problem.location = subject.location;
        claim(problem.id, problem.location, "the derived case");
        cases.push_back(std::move(problem));
      }
    }
    return cases;
  }

  [[nodiscard]] const Exclusions& excluded() const { return excluded_; }

  [[nodiscard]] std::vector<TypicalCall> typical_calls() const {
    std::vector<TypicalCall> calls;
    for (const auto& [entry, matrix, operators, inconclusive] : entries_) {
      if (Field(*entry).find("vary")) calls.push_back(read_typical_call(entry, matrix, operators, {}));
    }
    return calls;
  }

 private:
  struct Entry {
    YamlPointer node;
    Matrix matrix;
    std::shared_ptr<const OwnOperators> operators;
    InconclusiveIds inconclusive;
  };

  // An operator of a file with no cases.
  struct Subject {
    const Operator* op;
    std::shared_ptr<const OwnOperators> operators;
    Location location;
  };

  void add_entry(const YamlPointer& entry, const FileOperators& operators,
                 const InconclusiveIds& inconclusive) {
    Matrix matrix = read_matrix(*entry);
    const Field name = Field(*entry).at("name");
    claim(name.text(), name.location(), "the case name");
    limits_.announce(*entry, matrix.size() * (Field(*entry).find("vary") ? kVariationsPerPoint : 1));
    count_ += matrix.size();
    entries_.push_back({entry, std::move(matrix), operators.by_name, inconclusive});
  }

  void claim(const std::string& name, const Location& location, std::string_view what) {
    const auto [first, is_new] = names_.emplace(name, location);
    if (!is_new)
      location.fail(
          fmt::format("{} '{}' is repeated; it is first at {}", what, name, first->second.file_and_line()));
  }

  OperatorFiles operator_files_;
  std::deque<Entry> entries_;
  std::vector<Subject> subjects_;
  std::set<const Operator*> derived_;
  size_t count_ = 0;
  std::unordered_map<std::string, Location> names_;
  SuiteLimits limits_;
  Exclusions excluded_;
};

}  // namespace

std::vector<Case> load_suite(const std::vector<std::string>& paths, const Selection& selection,
                             std::vector<std::string>* warnings, Exclusions* excluded, bool may_skip) {
  try {
    SuiteBuilder builder(/*may_import=*/true);
    std::set<fs::path> seen;
    for (const std::string& path : paths) {
      for (const std::string& file : files_under(path)) {
        std::error_code error;
        const fs::path identity = fs::canonical(file, error);
        if (error || seen.insert(identity).second) builder.add_file(read_yaml_file(file), file);
      }
    }
    std::vector<Case> cases = builder.finish(TensorFiles(), selection, warnings, may_skip);
    if (excluded != nullptr) *excluded = builder.excluded();
    return cases;
  } catch (const std::bad_alloc&) {
    throw InputError(
        fmt::format("{}: there is not enough memory to hold these cases", fmt::join(paths, ", ")));
  }
}

std::vector<TypicalCall> load_typical_calls(const std::string& folder) {
  SuiteBuilder builder(/*may_import=*/false);
  for (const std::string& file : files_under(folder)) builder.add_file(read_yaml_file(file), file);
  return builder.typical_calls();
}

std::vector<Case> parse_suite(const std::string& text, const std::string& file_name, TensorFiles files) {
  SuiteBuilder builder(/*may_import=*/false);
  builder.add_file(parse_yaml(text, file_name), file_name);
  return builder.finish(std::move(files));
}

}  // namespace conform
