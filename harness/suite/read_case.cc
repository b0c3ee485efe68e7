#include "harness/suite/read_case.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "harness/suite/derive/choice.h"
#include "harness/suite/in_place.h"
#include "harness/suite/read_after.h"
#include "harness/suite/read_call.h"
#include "harness/suite/read_graph.h"
#include "harness/suite/read_tensor.h"
#include "harness/suite/read_tolerance.h"
#include "harness/suite/storage.h"
#include "harness/system/errors.h"
#include "reports/wording.h"

namespace conform {
namespace {

// The one node of a case with `op`. Its outputs come once the shapes are known.
LocatedGraph single_node(const Field& entry, const std::vector<std::string>& input_names,
                         const OwnOperators* own) {
  const Operator& op = read_operator(entry.at("op"), own);
  Node node{.name = std::string(op.name), .op = &op};
  node.inputs.resize(match_inputs(entry.at("inputs"), op).size());
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const auto found = std::ranges::find(input_names, op.input_name(i));
    if (op.takes_list() || found != input_names.end())
      node.inputs[i] = op.takes_list() ? i : static_cast<size_t>(found - input_names.begin());
  }
  node.attrs = read_attributes(entry, op);
  return {{.value_names = input_names, .nodes = {node}}, {entry.location()}};
}

void read_inputs(const Field& entry, Bindings& bindings, TensorFiles& files, Case& problem) {
  std::optional<DType> dtype;
  if (const auto field = entry.find("dtype")) {
    const auto axis = bindings.values.find("dtype");
    dtype = (field->is_list() && axis != bindings.values.end() ? Field(*axis->second, &bindings, "dtype")
                                                               : *field)
                .dtype();
  }
  for (const auto& [name, tensor] : entry.at("inputs").entries()) {
    if (!tensor.is_null()) problem.inputs.push_back(read_tensor(name.text(), tensor, dtype, files));
  }
  problem.dtype = dtype.value_or(problem.inputs.empty() ? DType::f32 : problem.inputs[0].desc.dtype);
}

void read_in_place(const Field& field, Case& problem) {
  Graph& graph = problem.graph;
  const std::vector<std::string_view> names = names_of(problem.inputs);
  for (const auto& [key, name] : field.entries()) {
    if (name.is_null()) continue;
    const auto index = static_cast<size_t>(key.non_negative());
    const ValueId input = name.one_of("input", names);
    // An invalid problem has one output here, however many it was meant to have.
    if (index >= graph.outputs.size() && problem.inference.refusal && !problem.is_graph) continue;
    if (index >= graph.outputs.size())
      key.fail(
          fmt::format("there is no output {}: the case has {}, counted from 0", index, graph.outputs.size()));
    for (Node& node : graph.nodes) {
      const auto made = std::ranges::find(node.outputs, graph.outputs[index]);
      if (made == node.outputs.end()) continue;
      const auto read = std::ranges::find(node.inputs, std::optional(input));
      if (read == node.inputs.end())
        name.fail(fmt::format("output {} is made by '{}', which does not read '{}'", index, node.name,
                              name.text()));
      if (!node.in_place.emplace(made - node.outputs.begin(), read - node.inputs.begin()).second)
        key.fail(fmt::format("output {} is given twice", index));
    }
  }
}

// An exact answer may be one that rounds to infinity.
TensorView read_known_output(const Field& output, DType dtype, TensorFiles& files) {
  output.allow_keys({"shape", "values", "file", "key"});
  require_at_most_one(output, {"values", "file"});
  require_file_for_key(output);
  if (output.find("file")) {
    const SharedBytes elements = files.elements(output, dtype, Overflow::to_infinity);
    return {make_desc(dtype, files.shape(output, dtype)), elements->data(), elements};
  }
  const Shape shape = read_shape(output.at("shape"));
  const std::vector<Field> elements = flatten_values(output.at("values"), shape);
  const NewTensor known(make_desc(is_float(dtype) ? DType::f64 : dtype, shape));
  const DType held = known.view.desc.dtype;
  for (size_t i = 0; i < elements.size(); ++i) {
    const Number value = read_element(elements[i], held);
    store_number(held, std::isnan(value) ? NAN : value, known.data + static_cast<int64_t>(i) * size_of(held));
  }
  return known.view;
}

void read_known_outputs(const Field& field, TensorFiles& files, Case& problem) {
  const std::vector<Field> outputs = field.items();
  if (outputs.size() != problem.graph.outputs.size()) {
    field.fail(fmt::format("this lists {}, but the case has {}", counted(std::ssize(outputs), "output"),
                           problem.graph.outputs.size()));
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const DType dtype = problem.inference.values[problem.graph.outputs[i]].desc.dtype;
    problem.known_outputs.push_back({outputs[i].location(), read_known_output(outputs[i], dtype, files)});
  }
}

PlanExpectation read_plan(const Field& field, const Graph& graph) {
  field.allow_keys({"eliminated", "kept", "needs"});
  const std::vector<std::string_view> node_names = names_of(graph.nodes);
  PlanExpectation plan;
  const auto read_nodes = [&](std::string_view key, std::vector<size_t>& nodes) {
    const std::optional<Field> names = field.find(key);
    for (const Field& name : names ? names->one_or_more() : std::vector<Field>()) {
      const size_t node = name.one_of("node", node_names);
      if (std::ranges::count(plan.eliminated, node) + std::ranges::count(plan.kept, node) > 0) {
        name.fail(fmt::format("`plan` names the node '{}' twice", name.text()));
      }
      nodes.push_back(node);
    }
  };
  read_nodes("eliminated", plan.eliminated);
  read_nodes("kept", plan.kept);
  if (plan.eliminated.empty() && plan.kept.empty())
    field.fail("`plan` lists no node under `eliminated` or `kept`, so it would check nothing");
  if (const auto needs = field.find("needs")) {
    const std::vector<std::string_view> fusions = fusion_names();
    for (const Field& name : needs->one_or_more())
      plan.needs.emplace_back(fusions[name.one_of("fusion", fusions)]);
  }
  return plan;
}

// Also fails if a call that expects no error is invalid, or one that does is valid.
void read_expect(const std::optional<Field>& expect, const std::vector<Location>& node_locations,
                 TensorFiles& files, Case& problem) {
  if (expect) expect->allow_keys({"error", "outputs", "plan"});
  const auto find = [&](std::string_view key) { return expect ? expect->find(key) : std::nullopt; };
  const std::optional<Field> error = find("error");
  const std::optional<Refusal>& refusal = problem.inference.refusal;
  if (error && error->boolean()) {
    if (!refusal) error->fail("this case expects an error, but the call is valid");
    require_at_most_one(expect.value_or(*error), {"error", "outputs", "plan"});
    return;
  }
  if (refusal) {
    node_locations[refusal->node].fail(fmt::format(
        "this call of {} is invalid: {}. To test that backends reject it, add `expect: {{error: true}}`",
        problem.graph.nodes[refusal->node].op->name, refusal->reason));
  }
  if (const auto outputs = find("outputs")) read_known_outputs(*outputs, files, problem);
  if (const auto plan = find("plan")) {
    if (!problem.is_graph)
      plan->fail("`plan` gives the expected fusion of a `graph`, and this case has none");
    problem.plan = read_plan(*plan, problem.graph);
  }
}

// Integers span their whole dtype by default, which no index does.
void apply_declared_fills(const Field& inputs, Case& problem) {
  for (const Node& node : problem.graph.nodes) {
    for (size_t i = 0; i < node.inputs.size() && !node.op->takes_list() && !problem.inference.refusal; ++i) {
      const ValueId id = node.inputs[i].value_or(SIZE_MAX);
      if (id >= problem.inputs.size() || !declares_values(node.op->inputs[i])) continue;
      TensorSpec& tensor = problem.inputs[id];
      const Field field = inputs.at(tensor.name);
      if (is_float(tensor.desc.dtype) || tensor.literal || field.find("fill")) continue;
      const std::vector<Overwrite> overwrites = tensor.overwrites;
      try {
        set_declared_fill(*node.op, node.op->inputs[i], names_at(problem, node).value_or(node.attrs), tensor);
      } catch (const InputError& error) {
        field.fail(error.what());
      }
      tensor.overwrites.insert(tensor.overwrites.end(), overwrites.begin(), overwrites.end());
    }
  }
}

// Returns where each node is written.
std::vector<Location> read_problem(const Field& entry, Case& problem) {
  require_at_most_one(entry, {"op", "graph"});
  require_at_most_one(entry, {"op", "outputs"});
  require_at_most_one(entry, {"graph", "attrs"});
  std::vector<std::string> names;
  std::vector<TensorDesc> descs;
  for (const TensorSpec& input : problem.inputs) {
    names.push_back(input.name);
    descs.push_back(input.desc);
  }
  const std::optional<Field> nodes = entry.find("graph");
  if (!nodes && !entry.find("op")) entry.fail("a case needs an `op` or a `graph`");
  problem.is_graph = nodes.has_value();
  const OwnOperators* own = problem.operators.get();
  LocatedGraph located =
      nodes ? read_graph(*nodes, entry.at("outputs"), names, own) : single_node(entry, names, own);
  problem.graph = std::move(located.graph);
  try {
    problem.inference =
        problem.is_graph ? infer_graph(problem.graph, descs) : name_outputs(problem.graph, descs);
  } catch (const UnusableNode& error) {
    located.node_locations[error.node].fail(error.what());
  }
  require_within_limits(problem);
  apply_declared_fills(entry.at("inputs"), problem);
  const std::optional<Field> in_place = entry.find("in_place");
  if (in_place) read_in_place(*in_place, problem);
  if (const std::optional<InPlaceFault> fault = in_place_fault(problem.graph, problem.inference))
    (in_place && fault->is_chosen ? in_place->location() : located.node_locations[fault->node])
        .fail(fault->reason);
  if (const std::optional<StorageFault> fault = find_storage_fault(problem))
    entry.at("inputs").at(problem.inputs[fault->input].name).at("storage").fail(fault->reason);
  return std::move(located.node_locations);
}

Case read_earlier_call(const Field& entry, Bindings& bindings, TensorFiles& files, const Case& problem) {
  const Field after = entry.at("after");
  const YamlNode node = entry_of_earlier_call(entry, after);
  const Field earlier_entry(node, &bindings, "`after`");
  Case earlier{.location = after.location(), .operators = problem.operators};
  try {
    read_inputs(earlier_entry, bindings, files, earlier);
    read_problem(earlier_entry, earlier);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} (in the call under `after`)", error.what()));
  }
  if (const std::optional<Refusal>& refusal = earlier.inference.refusal) {
    after.fail(fmt::format("the call under `after` must be valid, and this one of {} is not: {}",
                           earlier.graph.nodes[refusal->node].op->name, refusal->reason));
  }
  return earlier;
}

}  // namespace

Case read_point(const YamlNode& node, Bindings& bindings,
                const std::shared_ptr<const OwnOperators>& operators, TensorFiles& files) {
  const Field entry(node, &bindings, "the case");
  Case problem{.location = entry.location(), .operators = operators};
  if (const auto about = Field(node).find("about")) problem.about = about->text();
  if (const auto tags = entry.find("tags")) {
    for (const Field& tag : tags->one_or_more()) {
      if (!tag.is_null()) problem.tags.push_back(tag.text());
    }
  }
  if (const auto tier = entry.find("tier"))
    problem.tier = static_cast<Tier>(tier->one_of("tier", tier_names()));
  if (const auto stream = entry.find("stream")) problem.stream = stream->text();
  if (const auto tolerance = entry.find("tolerance")) problem.tolerance = read_fixed_tolerance(*tolerance);
  if (const auto rounding = entry.find("rounding"))
    problem.rounding = static_cast<RoundingRule>(rounding->one_of("rounding", rounding_names()));
  read_inputs(entry, bindings, files, problem);
  const std::vector<Location> node_locations = read_problem(entry, problem);
  read_expect(entry.find("expect"), node_locations, files, problem);
  if (entry.find("after")) {
    problem.after = std::make_shared<Case>(read_earlier_call(entry, bindings, files, problem));
    require_within_limits(problem);
  }
  return problem;
}

Matrix read_matrix(const YamlNode& entry) {
  const Field plain(entry, nullptr, "the case");
  plain.allow_keys({"name", "about", "tags", "tier", "op", "graph", "outputs", "dtype", "matrix", "cross",
                    "inputs", "attrs", "in_place", "expect", "tolerance", "rounding", "stream", "vary",
                    "after"});
  if (plain.at("name").text().empty()) plain.at("name").fail("the name is empty");
  return Matrix(plain);
}

Case read_case(const YamlNode& entry, const Matrix& matrix, size_t point,
               const std::shared_ptr<const OwnOperators>& operators, TensorFiles& files,
               SuiteLimits& limits) {
  const std::string& name = Field(entry).at("name").text();
  Bindings bindings = matrix.bindings_at(point);
  limits.count_values(entry, bindings);
  Case problem;
  try {
    problem = read_point(entry, bindings, operators, files);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} (in case {}{})", error.what(), name, matrix.id_suffix(point, bindings)));
  }
  problem.name = name;
  problem.id = name + matrix.id_suffix(point, bindings);
  if (problem.stream.empty()) problem.stream = problem.id;
  limits.count_tensors(problem);
  return problem;
}

}  // namespace conform
