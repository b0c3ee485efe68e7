#include "harness/backends/backend.h"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "harness/backends/offline/files_backend.h"
#include "harness/backends/worker.h"
#include "harness/backends/worker_backend.h"
#include "harness/system/errors.h"
#include "reports/text.h"

namespace conform {

std::vector<const Operator*> operators_in(std::span<const Case> cases) {
  std::vector<const Operator*> operators;
  const auto add = [&](const Case& call) {
    for (const Node& node : call.graph.nodes) {
      if (std::ranges::count(operators, node.op) == 0) operators.push_back(node.op);
    }
  };
  for (const Case& problem : cases) {
    add(problem);
    if (problem.after) add(*problem.after);
  }
  return operators;
}

std::unique_ptr<Backend> open_backend_for(const std::string& text,
                                          const std::vector<const Operator*>& operators,
                                          const RunOptions& options) {
  BackendSpec spec = resolve_backend(text, operators);
  spec.debugger = options.debugger;
  std::unique_ptr<Backend> backend = open_worker_backend(spec, options.timeout_seconds);
  // A file that loads may have lines of advice: a function that it could list, or a misspelt name.
  std::istringstream advice(spec.kind == BackendSpec::Kind::python_file ? backend->start().message : "");
  for (std::string line; std::getline(advice, line);)
    fmt::print(stderr, "conform: {}\n", terminal_safe(line));
  return backend;
}

std::unique_ptr<Backend> open_backend(const std::string& text, const std::vector<Case>& cases,
                                      const RunOptions& options) {
  if (text.starts_with(kFilesPrefix)) return open_files_backend(text, cases, options.seed);
  return open_backend_for(text, operators_in(cases), options);
}

Backends open_backends(const std::vector<std::string>& texts, const std::vector<Case>& cases,
                       const RunOptions& options) {
  Backends backends;
  size_t lost = 0;
  for (const std::string& text : texts) {
    if (std::ranges::count(texts, text) > 1)
      throw InputError(fmt::format("--backend {} is given twice", text));
    try {
      backends.push_back(open_backend(text, cases, options));
    } catch (const LoadFailed& failure) {
      if (++lost == texts.size()) throw;
      backends.push_back(abandoned_backend(resolve_backend(text), failure.reason));
    }
  }
  return backends;
}

}  // namespace conform
