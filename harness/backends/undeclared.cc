#include "harness/backends/undeclared.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "harness/suite/additions.h"

namespace conform {
namespace {

struct Declaration {
  std::vector<std::string> Capabilities::* list;
  std::string_view what;
  std::string_view in_plugin;
  std::string_view in_file;
};

// In the order of Addition::Kind.
constexpr std::array<Declaration, 4> kDeclarations = {{
    {&Capabilities::operators, "the operator ", "operators", "the file's OPERATORS"},
    {&Capabilities::keywords, "the keyword ", "keywords", "the file's KEYWORDS, or name it in the function"},
    {&Capabilities::dtypes, "the dtype ", "dtypes", "the file's DTYPES"},
    {&Capabilities::in_place, "in-place outputs of ", "in_place", "the file's IN_PLACE"},
}};

}  // namespace

std::optional<std::string> first_undeclared(const Graph& graph, const Inference& inference,
                                            const Capabilities& backend, const BackendSpec& spec) {
  for (const auto& [kind, name] : additions_in(graph, inference)) {
    const Declaration& way = kDeclarations.at(static_cast<size_t>(kind));
    if (std::ranges::count(backend.*way.list, name) > 0) continue;
    std::string reason = fmt::format("the backend does not declare support for {}{}", way.what, name);
    if (spec.kind == BackendSpec::Kind::shipped) return reason;
    return spec.kind == BackendSpec::Kind::python_file
               ? fmt::format(R"({}: list "{}" in {})", reason, name, way.in_file)
               : fmt::format(R"({}: list "{}" in ConformBackend.{})", reason, name, way.in_plugin);
  }
  return std::nullopt;
}

}  // namespace conform
