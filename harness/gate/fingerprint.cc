#include "harness/gate/fingerprint.h"

#include <filesystem>
#include <fstream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "harness/suite/additions.h"
#include "harness/suite/own_operators.h"

namespace conform {
namespace {

class Hasher {
 public:
  void add(std::string_view bytes) { hash_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash_); }

  template <class... Values>
  void add_formatted(fmt::format_string<Values...> format, Values&&... values) {
    add(fmt::format(format, std::forward<Values>(values)...));
  }

  [[nodiscard]] std::string hex() const { return fmt::format("{:016x}", hash_); }

 private:
  uint64_t hash_ = 0;
};

void add_fill(const Fill& fill, DType dtype, Hasher& hasher) {
  std::vector<std::string> choices;
  choices.reserve(fill.choices.size());
  for (const Number choice : fill.choices) choices.push_back(to_string(choice, dtype));
  hasher.add_formatted("fill {} {} {} [{}]", static_cast<int>(fill.kind), to_string(fill.first, dtype),
                       to_string(fill.second, dtype), fmt::join(choices, ", "));
}

void add_input(const TensorSpec& input, Hasher& hasher) {
  hasher.add_formatted("input {} {} {}", input.name, to_string(input.desc), input.offset);
  if (!input.storage.empty()) hasher.add_formatted("storage {}", input.storage);
  if (input.literal) {
    hasher.add({reinterpret_cast<const char*>(input.literal->data()), input.literal->size()});
    return;
  }
  add_fill(input.fill, input.desc.dtype, hasher);
  for (const Overwrite& box : input.overwrites) {
    hasher.add_formatted("box {} {}", to_string(box.begin), to_string(box.end));
    add_fill(box.fill, input.desc.dtype, hasher);
  }
}

void add_node(const Node& node, Hasher& hasher) {
  hasher.add_formatted("node {} {} {}", node.name, node.op->name, node.outputs);
  for (const size_t i : shown_inputs(node)) {
    const std::optional<ValueId> input = node.inputs[i];
    hasher.add(input ? std::to_string(*input) : "none");
  }
  for (const AttrSpec* attr : shown_attrs(node)) hasher.add(to_string(node.attrs.at(attr->name)));
  for (const std::string& keyword : later_keywords(node)) hasher.add(keyword);
  for (const auto& [output, input] : node.in_place) hasher.add_formatted("in place {} {}", output, input);
}

void add_expression(const Expression& expression, Hasher& hasher) {
  hasher.add_formatted("{} {} {} {} {} {}", static_cast<int>(expression.kind), expression.text,
                       expression.value.index(), to_string(expression.value), expression.keywords,
                       expression.parts.size());
  for (const Expression& part : expression.parts) add_expression(part, hasher);
}

// What a case's inputs, attributes and validity do not already say.
std::string hash_of_definition(const Operator& op) {
  Hasher hasher;
  hasher.add_formatted("operator {} {}", signature_of(op), op.updates);
  for (const InputSpec& input : op.inputs) hasher.add(input.shape_text);
  for (const Condition& condition : op.requirements) add_expression(condition.holds, hasher);
  for (const Statement& statement : op.formula) {
    if (statement.target) add_expression(*statement.target, hasher);
    add_expression(statement.value, hasher);
  }
  return hasher.hex();
}

void add_inputs_and_nodes(const Case& problem, Hasher& hasher) {
  for (const TensorSpec& input : problem.inputs) add_input(input, hasher);
  for (const Node& node : problem.graph.nodes) add_node(node, hasher);
}

void add_case(const Case& problem, Hasher& hasher) {
  hasher.add(problem.id);
  hasher.add(problem.stream);
  hasher.add_formatted("{} {} {}", problem.tags, problem.is_graph, problem.graph.outputs);
  add_inputs_and_nodes(problem, hasher);
  if (problem.after) {
    hasher.add_formatted("after {} {}", problem.after->is_graph, problem.after->graph.outputs);
    add_inputs_and_nodes(*problem.after, hasher);
  }
  if (const auto& plan = problem.plan)
    hasher.add_formatted("plan {} {} {}", plan->eliminated, plan->kept, plan->needs);
  if (problem.rounding) hasher.add(std::string(rounding_names()[static_cast<size_t>(*problem.rounding)]));
  if (problem.tolerance) hasher.add(to_string(*problem.tolerance));
}

}  // namespace

std::string hash_of_suite(const std::vector<Case>& cases) {
  Hasher hasher;
  std::map<const Operator*, std::string> definitions;
  for (const Case& problem : cases) {
    add_case(problem, hasher);
    for (const Operator* op : own_operators_in(problem.graph)) {
      std::string& hash = definitions[op];
      if (hash.empty()) hash = hash_of_definition(*op);
      hasher.add(hash);
    }
  }
  return hasher.hex();
}

std::string hash_of_text(std::string_view text) {
  Hasher hasher;
  hasher.add(text);
  return hasher.hex();
}

std::string hash_of_files(const std::vector<std::string>& paths) {
  Hasher hasher;
  std::string block(size_t{1} << 20, '\0');
  for (const std::string& path : paths) {
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) continue;
    for (std::ifstream file(path, std::ios::binary); file;) {
      file.read(block.data(), std::ssize(block));
      hasher.add({block.data(), static_cast<size_t>(file.gcount())});
    }
  }
  return hasher.hex();
}

}  // namespace conform
