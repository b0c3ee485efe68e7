// Random chains of the steps that compilers fold, reorder and cancel. They use only operators that every
// backend may be sent.
#include <algorithm>
#include <numeric>

#include "references/operators/random_problem.h"

namespace conform {
namespace {

class ChainBuilder {
 public:
  explicit ChainBuilder(Sampler& rng)
      : rng_(rng),
        dtype_(rng.float_dtype()),
        usual_extent_(rng.pick({2, 3, 4, 4, 8})),
        usual_percent_(rng.pick({100, 100, 80, 30})) {}

  RandomProblem build() {
    Shape shape(rng_.pick<size_t>({2, 2, 3, 3, 4, 4}));
    std::ranges::generate(shape, [&] { return draw_extent(); });
    Value last = add_input("x", shape, "normal");
    const bool is_elementwise = rng_.chance(10);
    for (int64_t steps = is_elementwise ? rng_.between(6, 14) : rng_.between(3, 8); steps > 0; --steps) {
      const Value x = rng_.chance(85) ? last : values_[rng_.index(values_.size())];
      last = is_elementwise ? combine(x) : any_step(x);
    }
    for (const RandomNode& node : drawn_.nodes) {
      const auto reads_it = [&](const RandomNode& other) {
        return std::ranges::count(other.inputs, node.outputs[0]) > 0;
      };
      if (std::ranges::none_of(drawn_.nodes, reads_it) || rng_.chance(15))
        drawn_.outputs.push_back(node.outputs[0]);
    }
    return std::move(drawn_);
  }

 private:
  struct Value {
    std::string name;
    Shape shape;
  };

  // Where extents are equal, a wrong rewrite still has the right shapes.
  int64_t draw_extent() { return rng_.chance(usual_percent_) ? usual_extent_ : rng_.between(1, 7); }

  Value add_input(const std::string& kind, const Shape& shape, const FillSpec& fill) {
    values_.push_back({kind + "_" + std::to_string(values_.size()), shape});
    drawn_.inputs.push_back({values_.back().name, dtype_, shape, fill});
    return values_.back();
  }

  Value add_node(const std::string& op, std::vector<std::string> inputs, const Shape& shape,
                 const Attributes& attrs = {}) {
    values_.push_back({"t" + std::to_string(values_.size()), shape});
    drawn_.nodes.push_back({op, std::move(inputs), {values_.back().name}, attrs});
    return values_.back();
  }

  // An earlier value of this shape, or a new input, which may be permuted into it.
  Value operand(const Shape& shape) {
    for (const Value& earlier : values_) {
      if (earlier.shape == shape && rng_.chance(25)) return earlier;
    }
    if (shape.size() < 2 || rng_.chance(65)) return add_input("x", shape, "normal");
    const Shape dims = draw_dims(shape.size());
    Shape before(shape.size());
    for (size_t axis = 0; axis < dims.size(); ++axis) before[static_cast<size_t>(dims[axis])] = shape[axis];
    return permute(add_input("x", before, "normal"), dims);
  }

  Shape draw_dims(size_t rank) {
    Shape dims(rank);
    std::iota(dims.begin(), dims.end(), 0);
    if (rank > 1 && rng_.chance(25)) {
      std::swap(dims[rank - 2], dims[rank - 1]);
    } else {
      rng_.shuffle(dims);
    }
    return dims;
  }

  Value any_step(const Value& x) {
    const int64_t percentile = rng_.between(1, 100);
    if (percentile <= 30 || x.shape.empty()) return combine(x);
    if (percentile <= 52) return permute(x, draw_dims(x.shape.size()));
    if (percentile <= 78 && x.shape.size() > 1) return multiply(x);
    if (percentile <= 86) return regroup(x);
    const size_t axis = rng_.index(x.shape.size());
    const Attributes along{{{"dim", rng_.spelled_axis(axis, x.shape.size())}}};
    if (percentile <= 95) return add_node("softmax", {x.name}, x.shape, along);
    Shape joined = x.shape;
    joined[axis] *= 2;
    return add_node("cat", {x.name, operand(x.shape).name}, joined, along);
  }

  Value permute(const Value& x, const Shape& dims) {
    Shape shape;
    for (const int64_t axis : dims) shape.push_back(x.shape[static_cast<size_t>(axis)]);
    return add_node("permute", {x.name}, shape, {{{"dims", dims}}});
  }

  // Joins two axes, swaps their sizes, or adds one of size 1.
  Value regroup(const Value& x) {
    Shape shape = x.shape;
    const auto axis = shape.begin() + rng_.between(0, std::ssize(shape) - 1);
    if (axis == shape.begin()) {
      if (shape.size() < 5) shape.insert(shape.begin() + rng_.between(0, std::ssize(shape)), 1);
    } else if (rng_.chance(30)) {
      std::iter_swap(axis - 1, axis);
    } else {
      axis[-1] *= *axis;
      shape.erase(axis);
    }
    return add_node("reshape", {x.name}, shape, {{{"shape", shape}}});
  }

  // Constants are powers of two, so that folding one into another operand adds no error.
  Value combine(const Value& x) {
    const std::string op = rng_.word({"add", "add", "mul", "mul", "div"});
    Shape shape = x.shape;
    if (op != "div" && rng_.chance(30)) return add_node(op, {operand(shape).name, x.name}, shape);
    Shape other = rng_.chance(30) ? Shape{} : rng_.broadcastable_to(shape);
    if (shape.size() < 5 && rng_.chance(10)) {
      shape.insert(shape.begin(), rng_.between(1, 2));
      other = Shape(shape.size(), 1);
      other[0] = shape[0];
    }
    const FillSpec fill = rng_.chance(20) ? FillSpec("constant", {op == "add" ? 0.0 : 1.0})
                                          : FillSpec("choice", {-2, -1, -0.5, 0.25, 0.5, 2});
    std::vector<std::string> inputs = {x.name, add_input(op == "add" ? "bias" : "scale", other, fill).name};
    if (rng_.chance(30)) std::swap(inputs[0], inputs[1]);
    return add_node(op, inputs, shape);
  }

  // Precondition: x has two axes or more.
  Value multiply(const Value& x) {
    const bool is_left = rng_.chance(65);
    const bool is_vector = rng_.chance(12);
    const bool transpose_b = !is_vector && rng_.chance(25);
    Shape shape = x.shape;
    if (transpose_b && !is_left) std::swap(shape[shape.size() - 2], shape.back());
    const auto summed = shape.end() - (is_left ? 1 : 2);
    const int64_t depth = *summed;
    Shape other;
    if (is_vector) {
      shape.erase(summed);
      other.push_back(depth);
    } else {
      *summed = draw_extent();
      other.assign(shape.begin(), shape.end() - 2);
      if (rng_.chance(50)) other = rng_.chance(50) ? Shape{} : rng_.broadcastable_to(other);
      const bool is_depth_first = is_left && !transpose_b;
      other.push_back(is_depth_first ? depth : *summed);
      other.push_back(is_depth_first ? *summed : depth);
    }
    std::vector<std::string> inputs = {x.name, operand(other).name};
    if (!is_left) std::swap(inputs[0], inputs[1]);
    return add_node("matmul", inputs, shape, {{{"transpose_b", transpose_b}}});
  }

  Sampler& rng_;
  DType dtype_;
  int64_t usual_extent_;
  int usual_percent_;
  RandomProblem drawn_;
  std::vector<Value> values_;
};

RandomProblem draw_chain(Sampler& rng) { return ChainBuilder(rng).build(); }

// Each operator's own source makes its invalid calls.
void keep_valid(Sampler& /*rng*/, RandomProblem& /*drawn*/) {}

}  // namespace

std::vector<ProblemSource> rewrite_problems() {
  return {{.op = "graph", .draw = draw_chain, .weight = 8, .tiled_percent = 0, .make_invalid = keep_valid}};
}

}  // namespace conform
