// The parser of formulas, conditions and shapes, and what checks a formula and infers its shapes.
#include "references/formula/formula.h"
#include "references/formula/graph.h"
#include "tests/libfuzzer/target.h"

namespace conform {
namespace {

SourceText source_of(const std::string& text) {
  const auto place_of = [size = text.size()](size_t offset) {
    require_property(offset <= size, "a place is in the text");
    return Place{1, static_cast<int>(offset) + 1};
  };
  return {text, "f", place_of};
}

template <class Action>
void try_refusing(const Action& action) {
  try {
    action();
  } catch (const FormulaError& error) {
    require_property(std::string_view(error.what()).starts_with("f:1:"), "a refusal names the place");
  } catch (const UnusableNode& error) {
    require_property(*error.what() != '\0', "a refusal has a reason");
  }
}

// With the names of examples/gated_norm.
void infer_formula(const std::string& text) {
  Operator op{.name = "f",
              .formula = parse_formula(source_of(text)),
              .file = "f",
              .place = {1, 1},
              .is_stock = false};
  for (const char* name : {"x", "z", "weight"})
    op.inputs.push_back({.name = name, .shape = parse_shape(source_of("*rows n"))});
  op.inputs.back().arity = Arity::optional;
  op.attrs = {{.name = "eps", .type = AttrType::real}, {.name = "k", .type = AttrType::integer}};
  check_definition(op);
  const Node node{.op = &op, .inputs = {0, 1, std::nullopt}, .attrs = {{{"eps", 0.5}, {"k", int64_t{2}}}}};
  Graph graph{.value_names = {"x", "z"}, .nodes = {node}};
  name_outputs(graph, std::vector(2, make_desc(DType::f16, {2, 3, 4})));
}

}  // namespace

void try_input(const std::string& bytes) {
  try_refusing([&] { parse_shape(source_of(bytes)); });
  try_refusing([&] { parse_expression(source_of(bytes)); });
  // check_definition needs each ops.NAME resolved, which is the loader's job.
  if (bytes.find("ops") == std::string::npos) try_refusing([&] { infer_formula(bytes); });
}

}  // namespace conform
