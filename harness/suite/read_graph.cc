#include "harness/suite/read_graph.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/suite/limits.h"
#include "harness/suite/read_call.h"
#include "references/tensor/suggest.h"

namespace conform {
namespace {

class GraphReader {
 public:
  explicit GraphReader(const std::vector<std::string>& input_names) {
    for (const std::string& name : input_names) add_value(name, std::nullopt);
  }

  // Reads all but the node's inputs, which may be made by later nodes.
  void declare(const Field& field, const OwnOperators* own) {
    field.allow_keys({"name", "op", "inputs", "outputs", "attrs"});
    const Field name = field.at("name");
    if (!node_names_.insert(name.text()).second)
      name.fail(fmt::format("two nodes are named '{}'", name.text()));
    Node node{.name = name.text(), .op = &read_operator(field.at("op"), own)};
    node.attrs = read_attributes(field, *node.op);
    for (const Field& output : field.at("outputs").one_or_more()) {
      if (const auto found = ids_.find(output.text()); found != ids_.end()) {
        const std::optional<size_t> maker = makers_[found->second];
        const std::string first =
            !maker
                ? "an input"
                : fmt::format("made by node '{}'", *maker < nodes_.size() ? nodes_[*maker].name : node.name);
        output.fail(fmt::format("the tensor '{}' is defined twice: it is already {}", output.text(), first));
      }
      node.outputs.push_back(add_value(output.text(), nodes_.size()));
    }
    nodes_.push_back(std::move(node));
    fields_.push_back(field);
  }

  LocatedGraph finish(const Field& outputs) {
    for (size_t i = 0; i < nodes_.size(); ++i) {
      for (const std::optional<Field>& input : match_inputs(fields_[i].at("inputs"), *nodes_[i].op)) {
        nodes_[i].inputs.push_back(input ? std::optional(find_value(*input, "")) : std::nullopt);
      }
    }
    read_outputs(outputs);
    states_.assign(nodes_.size(), State::waiting);
    for (size_t i = 0; i < nodes_.size(); ++i) schedule(i);
    return std::move(result_);
  }

 private:
  enum class State : uint8_t { waiting, on_path, scheduled };

  ValueId add_value(const std::string& name, std::optional<size_t> maker) {
    result_.graph.value_names.push_back(name);
    makers_.push_back(maker);
    return ids_[name] = makers_.size() - 1;
  }

  [[nodiscard]] ValueId find_value(const Field& name, std::string_view context) const {
    const auto found = ids_.find(name.text());
    if (found != ids_.end()) return found->second;
    const std::vector<std::string>& names = result_.graph.value_names;
    name.fail(std::string(context) + unknown_name("tensor", name.text(), {names.begin(), names.end()}));
  }

  void read_outputs(const Field& outputs) {
    std::vector<ValueId>& ids = result_.graph.outputs;
    std::set<ValueId> listed;
    for (const Field& name : outputs.one_or_more()) {
      const ValueId id = find_value(name, "no node produces this output: ");
      if (!makers_[id])
        name.fail(fmt::format("no node produces the output '{}': it is an input", name.text()));
      if (!listed.insert(id).second) name.fail(fmt::format("the output '{}' is listed twice", name.text()));
      ids.push_back(id);
    }
    if (ids.empty()) outputs.fail("a graph with no outputs would check nothing");
  }

  // Appends the node after those that it reads from.
  void schedule(size_t index) {
    if (states_[index] == State::scheduled) return;
    path_.push_back(nodes_[index].name);
    if (states_[index] == State::on_path) {
      const auto start = std::ranges::find(path_, nodes_[index].name);
      fields_[index].fail(
          fmt::format("the graph has a cycle: {}", fmt::join(start, path_.end(), " reads from ")));
    }
    states_[index] = State::on_path;
    for (const std::optional<ValueId>& input : nodes_[index].inputs) {
      if (const std::optional<size_t> maker = input ? makers_[*input] : std::nullopt) schedule(*maker);
    }
    states_[index] = State::scheduled;
    path_.pop_back();
    result_.graph.nodes.push_back(nodes_[index]);
    result_.node_locations.push_back(fields_[index].location());
  }

  LocatedGraph result_;
  std::map<std::string, ValueId> ids_;
  std::vector<std::optional<size_t>> makers_;  // By ValueId.
  std::set<std::string> node_names_;
  std::vector<Node> nodes_;  // These three are in file order.
  std::vector<Field> fields_;
  std::vector<State> states_;
  std::vector<std::string> path_;
};

}  // namespace

LocatedGraph read_graph(const Field& nodes, const Field& outputs, const std::vector<std::string>& input_names,
                        const OwnOperators* own) {
  const std::vector<Field> fields = nodes.items();
  if (fields.size() > kMostGraphNodes)
    nodes.fail(fmt::format("this graph is past the limit of {} nodes", kMostGraphNodes));
  GraphReader reader(input_names);
  for (const Field& field : fields) reader.declare(field, own);
  return reader.finish(outputs);
}

}  // namespace conform
