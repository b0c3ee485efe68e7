#include "harness/suite/derive/neighbours.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "harness/suite/in_place.h"
#include "harness/suite/inputs/fill.h"
#include "harness/suite/stock_operators.h"

namespace conform {
namespace {

constexpr size_t kMostPermutedInputs = 3;

// The call as a graph that can grow. Values keep the numbers that they have in the call until `finish`.
class GraphAround {
 public:
  explicit GraphAround(const Case& call) : problem_(call), input_ids_(call.inputs.size()) {
    std::iota(input_ids_.begin(), input_ids_.end(), 0);
    problem_.is_graph = true;
    problem_.known_outputs.clear();
    problem_.plan.reset();
    problem_.after.reset();
    problem_.graph.nodes[0].name = "call";
  }

  // The input becomes a permute of a new one.
  void permute_input(ValueId input, const Shape& dims) {
    TensorSpec& spec = problem_.inputs[input];
    const auto undone = [&](const Shape& values) {
      Shape before(values.size());
      for (size_t axis = 0; axis < dims.size(); ++axis)
        before[static_cast<size_t>(dims[axis])] = values[axis];
      return before;
    };
    spec.desc = make_desc(spec.desc.dtype, undone(spec.desc.shape));
    spec.offset = 0;
    for (Overwrite& box : spec.overwrites) box = {undone(box.begin), undone(box.end), box.fill};
    put_before(input, step("permute", {input}, {{{"dims", dims}}}));
  }

  void permute_output(const Shape& dims) {
    put_after(step("permute", {problem_.graph.outputs[0]}, {{{"dims", dims}}}));
  }

  void scale_input(ValueId input, bool by_vector) {
    put_before(input, step("mul", {input, add_factor(input, by_vector)}));
  }

  void scale_output(bool by_vector, bool is_also_returned) {
    const ValueId output = problem_.graph.outputs[0];
    put_after(step("mul", {output, add_factor(output, by_vector)}));
    if (is_also_returned) problem_.graph.outputs.push_back(output);
  }

  // The second call reads other values in place of `differing`, if that is given.
  void call_again(std::optional<ValueId> differing) {
    Node again = problem_.graph.nodes[0];
    again.name = "again";
    if (differing) {
      const std::optional<ValueId> other = add_input(problem_.inputs[*differing]);
      std::ranges::replace(again.inputs, differing, other);
    }
    for (ValueId& output : again.outputs) {
      output = add_value(problem_.graph.value_names[output]);
      problem_.graph.outputs.push_back(output);
    }
    problem_.graph.nodes.push_back(std::move(again));
  }

  // Nothing if the graph is not valid, or one of its operators is not what its name would mean in a file.
  std::optional<Case> finish() && {
    const auto is_shadowed = [&](const Node& node) {
      return node.op->is_stock && problem_.operators && problem_.operators->contains(node.op->name);
    };
    if (std::ranges::any_of(problem_.graph.nodes, is_shadowed)) return std::nullopt;
    number_inputs_first();
    std::vector<TensorDesc> descs;
    descs.reserve(problem_.inputs.size());
    for (const TensorSpec& input : problem_.inputs) descs.push_back(input.desc);
    try {
      problem_.inference = infer_graph(problem_.graph, descs);
    } catch (const UnusableNode&) {
      return std::nullopt;
    }
    return problem_.inference.refusal ? std::nullopt : std::optional(std::move(problem_));
  }

 private:
  ValueId add_value(std::string name) {
    std::vector<std::string>& names = problem_.graph.value_names;
    while (std::ranges::count(names, name) > 0) name += "_2";
    names.push_back(std::move(name));
    return names.size() - 1;
  }

  ValueId add_input(TensorSpec spec) {
    input_ids_.push_back(add_value(spec.name));
    spec.name = problem_.graph.value_names.back();
    problem_.inputs.push_back(std::move(spec));
    return input_ids_.back();
  }

  // Powers of two add no error wherever a compiler moves them. A negative one does not commute with a
  // maximum.
  ValueId add_factor(ValueId scaled, bool is_vector) {
    const TensorDesc& desc = problem_.inference.values[scaled].desc;
    TensorSpec factor{"scale", make_desc(desc.dtype, is_vector ? Shape{desc.shape.back()} : Shape{})};
    set_fill(factor, is_vector ? FillSpec("choice", {-1, -0.5, 0.25, 0.5, 1}) : FillSpec("constant", {-0.5}));
    return add_input(std::move(factor));
  }

  Node step(const std::string& op, std::vector<std::optional<ValueId>> inputs, Attributes attrs = {}) {
    return {.name = op,
            .op = find_operator(op),
            .inputs = std::move(inputs),
            .outputs = {add_value(op == "mul" ? "scaled" : "permuted")},
            .attrs = std::move(attrs)};
  }

  void put_before(ValueId input, Node node) {
    std::vector<Node>& nodes = problem_.graph.nodes;
    std::ranges::replace(nodes[0].inputs, std::optional(input), std::optional(node.outputs[0]));
    nodes.insert(nodes.begin(), std::move(node));
  }

  void put_after(Node node) {
    problem_.graph.outputs[0] = node.outputs[0];
    problem_.graph.nodes.push_back(std::move(node));
  }

  void number_inputs_first() {
    Graph& graph = problem_.graph;
    std::vector<ValueId> order = input_ids_;
    for (const Node& node : graph.nodes) order.insert(order.end(), node.outputs.begin(), node.outputs.end());
    std::vector<ValueId> numbers(order.size());
    std::vector<std::string> names;
    for (const ValueId value : order) {
      numbers[value] = names.size();
      names.push_back(graph.value_names[value]);
    }
    graph.value_names = std::move(names);
    for (ValueId& output : graph.outputs) output = numbers[output];
    for (Node& node : graph.nodes) {
      for (ValueId& output : node.outputs) output = numbers[output];
      for (std::optional<ValueId>& input : node.inputs) {
        if (input) input = numbers[*input];
      }
    }
  }

  Case problem_;
  std::vector<ValueId> input_ids_;  // Of problem_.inputs.
};

bool suits_arithmetic(const TensorDesc& desc) {
  return is_float(desc.dtype) && !is_storage_only(desc.dtype) && !is_tiled(desc.layout) && desc.count() > 0;
}

// Whether its values may move to other positions, or be drawn again.
bool is_drawn_freely(const TensorSpec& input) {
  return suits_arithmetic(input.desc) && !input.literal && input.storage.empty() &&
         !input.fill.is_for_indices();
}

// Whether its values, made smaller or negated, are ones that it could have had anyway.
bool is_drawn_around_zero(const TensorSpec& input) {
  return is_drawn_freely(input) && input.overwrites.empty() && input.fill.kind == Fill::Kind::normal &&
         input.fill.first == Number(0);
}

// A true transpose, and a permutation that is none: the first axis goes last, or in a matrix nothing moves.
std::vector<std::pair<std::string_view, Shape>> permutations_of_rank(size_t rank) {
  if (rank < 2) return {};
  Shape transposed(rank);
  std::iota(transposed.begin(), transposed.end(), 0);
  Shape other = transposed;
  std::swap(transposed[rank - 2], transposed[rank - 1]);
  if (rank > 2) std::ranges::rotate(other, other.begin() + 1);
  return {{"transposed", transposed}, {"permuted", other}};
}

class NeighbourList {
 public:
  explicit NeighbourList(const Case& call) : call_(call) {}

  void add_permuted_inputs() {
    size_t count = 0;
    for (ValueId id = 0; id < call_.inputs.size() && count < kMostPermutedInputs; ++id) {
      const TensorSpec& input = call_.inputs[id];
      if (!is_drawn_freely(input) || input.desc.rank() < 2) continue;
      ++count;
      for (const auto& [word, dims] : permutations_of_rank(input.desc.rank()))
        add(fmt::format("{}={}", input.name, word), &GraphAround::permute_input, id, dims);
    }
  }

  void add_scaled_input() {
    const auto input = std::ranges::find_if(call_.inputs, is_drawn_around_zero);
    if (input == call_.inputs.end()) return;
    const auto id = static_cast<ValueId>(input - call_.inputs.begin());
    add(input->name + "=times-scalar", &GraphAround::scale_input, id, false);
    if (input->desc.rank() > 0) add(input->name + "=times-vector", &GraphAround::scale_input, id, true);
  }

  void add_changed_output() {
    const TensorDesc& output = call_.inference.values[call_.graph.outputs[0]].desc;
    if (!suits_arithmetic(output)) return;
    for (const auto& [word, dims] : permutations_of_rank(output.rank()))
      add(fmt::format("output={}", word), &GraphAround::permute_output, dims);
    // Arbitrary bits include subnormals, which a product may flush.
    const auto has_any_bits = [](const TensorSpec& input) {
      return input.fill.kind == Fill::Kind::bits || input.fill.kind == Fill::Kind::every;
    };
    if (std::ranges::any_of(call_.inputs, has_any_bits)) return;
    add("output=times-scalar-and-returned", &GraphAround::scale_output, false, true);
    if (output.rank() > 0) add("output=times-vector", &GraphAround::scale_output, true, false);
  }

  void add_second_calls() {
    add("again=same", &GraphAround::call_again, std::nullopt);
    for (ValueId id = call_.inputs.size(); id-- > 0;) {
      if (!is_drawn_freely(call_.inputs[id])) continue;
      add("again=other-" + call_.inputs[id].name, &GraphAround::call_again, id);
      return;
    }
  }

  std::vector<Neighbour> finish() && { return std::move(neighbours_); }

 private:
  template <class Edit, class... Arguments>
  void add(std::string change, Edit edit, const Arguments&... arguments) {
    GraphAround graph(call_);
    (graph.*edit)(arguments...);
    if (std::optional<Case> problem = std::move(graph).finish())
      neighbours_.push_back({std::move(change), std::move(*problem)});
  }

  const Case& call_;
  std::vector<Neighbour> neighbours_;
};

}  // namespace

std::vector<Neighbour> graphs_around(const Case& call) {
  if (call.is_graph || call.inference.refusal) return {};
  const Node& node = call.graph.nodes[0];
  if (!in_place_pairs(node, node.outputs.size()).empty()) return {};
  NeighbourList list(call);
  list.add_permuted_inputs();
  // A formula that follows the kernel's choices needs exact inputs, and to see the outputs.
  if (!node.op->reads_returned) {
    list.add_scaled_input();
    list.add_changed_output();
  }
  list.add_second_calls();
  return std::move(list).finish();
}

}  // namespace conform
