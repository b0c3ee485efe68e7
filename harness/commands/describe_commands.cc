// The commands that say what this installation has.
#include <algorithm>

#include <fmt/format.h>

#include "harness/backends/worker.h"
#include "harness/commands/commands.h"
#include "harness/commands/operator_pages.h"
#include "harness/commands/shared_options.h"
#include "harness/suite/own_operators.h"
#include "harness/suite/read_call.h"
#include "harness/suite/read_tolerance.h"
#include "harness/suite/schema.h"
#include "harness/suite/stock_operators.h"
#include "references/tensor/suggest.h"
#include "reports/text.h"

namespace conform {
namespace {

std::string availability_of(const std::string& name) {
  try {
    Worker worker(resolve_backend(name), kDefaultTimeoutSeconds);
    const Capabilities& capabilities = worker.start();
    return "available    " + capabilities.device +
           (capabilities.driver.empty() ? "" : ", " + capabilities.driver);
  } catch (const BackendUnavailable& error) {
    return "unavailable  " + error.reason.substr(0, error.reason.find('\n'));
  }
}

ExitStatus backends_command() {
  for (const std::string& name : known_backends())
    fmt::print("{:<9} {}\n", name, terminal_safe(availability_of(name)));
  return ExitStatus::passed;
}

// A word that could not be an operator's name is a file.
ExitStatus ops_command(const std::vector<std::string>& words, bool as_markdown) {
  std::vector<std::string> paths;
  std::vector<std::string> names;
  for (const std::string& word : words)
    (word.find_first_of("./") != std::string::npos ? paths : names).push_back(word);
  const FileOperators own = load_operators(paths);
  std::vector<const Operator*> operators;
  for (const std::string& name : names) {
    const Operator* op = own.by_name->contains(name) ? own.by_name->at(name).get() : find_operator(name);
    if (op == nullptr) throw InputError(unknown_name("operator", name, operator_names(own.by_name.get())));
    operators.push_back(op);
  }
  if (names.empty()) {
    operators = own.subjects;
    for (const auto& [name, op] : *own.by_name) {
      if (std::ranges::count(operators, op.get()) == 0) operators.push_back(op.get());
    }
  }
  if (words.empty()) operators = all_operators();
  if (as_markdown) {
    fmt::print("{}", operators_page(operators));
  } else {
    for (const Operator* op : operators) fmt::print("{}\n", operator_text(*op));
  }
  return ExitStatus::passed;
}

ExitStatus tolerances_command(const std::string& tolerance) {
  fmt::print(
      "# What a kernel is allowed, by the dtype of its output:\n"
      "#   ulps          extra error on top of the computed error bound, in units in the last place\n"
      "#   accumulator   the narrowest type in which it may accumulate sums\n"
      "#   intermediate  the narrowest type to which it may round other intermediate values\n"
      "#   atol, rtol    a fixed tolerance, in place of the error bound and the three above\n{}",
      read_tolerances(tolerance).to_yaml());
  return ExitStatus::passed;
}

ExitStatus schema_command() {
  fmt::print("{}", case_file_schema());
  return ExitStatus::passed;
}

}  // namespace

void add_describe_commands(CommandLine& line) {
  line.add({"backends", "Print each backend's device, or why it is unavailable", {"conform backends"}},
           backends_command);

  std::vector<std::string>& operators = line.keep(std::vector<std::string>());
  bool& as_markdown = line.keep(false);
  const Command ops = line.add({"ops",
                                "Print operators' signatures and formulas",
                                {"conform ops", "conform ops attention matmul", "conform ops ops.yaml"}},
                               [&operators, &as_markdown] { return ops_command(operators, as_markdown); });
  ops.add_arguments("OP", "Only these operators, or those of these case files", operators);
  ops.add_flag("--markdown", "Print them as a page of documentation", as_markdown);

  line.add(
      {"schema", "Print the JSON Schema of case files, for editors", {"conform schema > cases.schema.json"}},
      schema_command);

  std::string& tolerance = line.keep(std::string("budget"));
  add_tolerance(line.add({"tolerances",
                          "Print the tolerance table, as a file to edit",
                          {"conform tolerances > tolerances.yaml", "conform tolerances --tolerance torch"}},
                         [&tolerance] { return tolerances_command(tolerance); }),
                tolerance);
}

}  // namespace conform
