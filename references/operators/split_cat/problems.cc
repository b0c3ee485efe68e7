// Random splits and cats, and graphs of them that a backend may or may not fuse.
#include <algorithm>

#include "references/operators/random_problem.h"

namespace conform {
namespace {

// Lengths that sum to the extent. Some may be 0.
Shape random_lengths(Sampler& rng, int64_t extent, int64_t pieces) {
  const int64_t grain = extent >= 4 * pieces ? rng.pick({1, 1, 2, 4}) : 1;
  Shape lengths;
  for (; pieces > 1; --pieces) {
    const int64_t least = extent >= pieces && rng.chance(92) ? 1 : 0;
    lengths.push_back(
        std::min(rng.between(least, std::max(2 * extent / pieces / grain, least)) * grain, extent));
    extent -= lengths.back();
  }
  lengths.push_back(extent);
  return lengths;
}

struct Cut {
  Attributes attrs;
  Shape lengths;
};

Cut draw_cut(Sampler& rng, const Shape& x, size_t axis, int64_t pieces) {
  Cut cut{{{{"dim", rng.spelled_axis(axis, x.size())}}}};
  if (rng.chance(65)) {
    cut.lengths = random_lengths(rng, x[axis], pieces);
    cut.attrs.values["sizes"] = cut.lengths;
    return cut;
  }
  const int64_t size = std::max<int64_t>(ceil_div(x[axis], pieces) + rng.pick({0, 0, 1}), 1);
  for (int64_t left = x[axis]; left > 0 || cut.lengths.empty(); left -= size)
    cut.lengths.push_back(std::min(left, size));
  cut.attrs.values["size"] = size;
  return cut;
}

// Kernels take their pieces in batches.
int64_t piece_count(Sampler& rng) { return rng.chance(8) ? rng.between(30, 300) : rng.between(1, 6); }

RandomProblem draw_split(Sampler& rng) {
  const Shape x = rng.shape_of_rank(1, 6);
  const size_t axis = rng.index(x.size());
  return {{{"x", rng.any_dtype(), x, rng.moved_fill()}}, draw_cut(rng, x, axis, piece_count(rng)).attrs};
}

RandomProblem draw_cat(Sampler& rng) {
  const DType dtype = rng.any_dtype();
  Shape shape = rng.shape_of_rank(1, 6);
  const size_t axis = rng.index(shape.size());
  const int64_t pieces = piece_count(rng);
  RandomProblem drawn{.attrs = {{{"dim", rng.spelled_axis(axis, shape.size())}}}};
  for (const int64_t length : random_lengths(rng, shape[axis] == 0 ? 0 : shape[axis] + pieces - 1, pieces)) {
    shape[axis] = length;
    drawn.inputs.push_back({"x" + std::to_string(drawn.inputs.size()), dtype, shape, rng.moved_fill()});
  }
  return drawn;
}

// Splits a tensor, uses the pieces in one or two ways, and may go on from a cat's result.
class GraphBuilder {
 public:
  explicit GraphBuilder(Sampler& rng)
      : rng_(rng), computes_(rng.chance(40)), dtype_(computes_ ? rng.float_dtype() : rng.any_dtype()) {}

  RandomProblem build() {
    const int64_t rank = rng_.between(computes_ ? 2 : 1, 4);
    Shape shape = rng_.shape(rank, rng_.element_limit() / 8);
    for (int64_t& extent : shape) extent = extent == 1 && rng_.chance(60) ? rng_.between(2, 4) : extent;
    cut_and_use(add_input(shape), 0);
    return std::move(drawn_);
  }

 private:
  struct Value {
    std::string name;
    Shape shape;
  };
  using Values = std::vector<Value>;

  Value new_value(const Shape& shape) { return {"t" + std::to_string(values_++), shape}; }

  Value add_input(const Shape& shape) {
    Value value = new_value(shape);
    drawn_.inputs.push_back({value.name, dtype_, shape, computes_ ? "normal" : "bits"});
    return value;
  }

  Value add_node(const char* op, const Values& inputs, const Shape& shape, const Attributes& attrs = {}) {
    Value value = new_value(shape);
    RandomNode node{op, {}, {value.name}, attrs};
    for (const Value& input : inputs) node.inputs.push_back(input.name);
    drawn_.nodes.push_back(std::move(node));
    return value;
  }

  void add_output(const Value& value) {
    if (std::ranges::count(drawn_.outputs, value.name) == 0) drawn_.outputs.push_back(value.name);
  }

  void cut_and_use(const Value& x, int depth) {
    const size_t axis = rng_.index(x.shape.size());
    const Cut cut = draw_cut(rng_, x.shape, axis, rng_.between(1, 5));
    RandomNode split{"split", {x.name}, {}, cut.attrs};
    Values pieces;
    for (const int64_t length : cut.lengths) {
      pieces.push_back(new_value(x.shape));
      pieces.back().shape[axis] = length;
      split.outputs.push_back(pieces.back().name);
    }
    drawn_.nodes.push_back(std::move(split));
    for (int uses = rng_.pick({1, 1, 2}); uses > 0; --uses) {
      if (rng_.chance(computes_ ? 45 : 85)) {
        go_on_from(join(pieces, axis), depth);
      } else {
        add_output(consume(pieces[rng_.index(pieces.size())]));
      }
    }
  }

  void go_on_from(const Value& joined, int depth) {
    const bool is_cut_again = depth < 2 && rng_.chance(25);
    if (is_cut_again) cut_and_use(joined, depth + 1);
    if (!is_cut_again || rng_.chance(25)) add_output(rng_.chance(40) ? consume(joined) : joined);
  }

  Value join(Values pieces, size_t axis) {
    if (rng_.chance(30)) rng_.shuffle(pieces);
    if (rng_.chance(15)) pieces.push_back(pieces[rng_.index(pieces.size())]);
    if (rng_.chance(15)) pieces.resize(rng_.index(pieces.size()) + 1);
    Shape shape = pieces[0].shape;
    if (rng_.chance(15)) {
      axis = rng_.index(shape.size());
      std::erase_if(pieces, [&](const Value& piece) { return piece.shape != shape; });
    }
    if (rng_.chance(20)) {
      shape[axis] = rng_.extent(5);
      const Value other = add_input(shape);
      pieces.insert(pieces.begin() + rng_.between(0, std::ssize(pieces)), other);
    }
    shape[axis] = 0;
    for (const Value& piece : pieces) shape[axis] += piece.shape[axis];
    return add_node("cat", pieces, shape, {{{"dim", rng_.spelled_axis(axis, shape.size())}}});
  }

  // The value itself, or what some other operator makes of it.
  Value consume(const Value& x) {
    if (rng_.chance(15)) return x;
    if (!computes_) return add_node("reshape", {x}, {element_count(x.shape)}, {{{"shape", Shape{-1}}}});
    if (rng_.chance(20)) return add_node("add", {x, add_input({x.shape.back()})}, x.shape);
    Shape shape = x.shape;
    const int64_t other = rng_.extent(33);
    if (rng_.chance(50)) {
      const int64_t depth = std::exchange(shape.back(), other);
      return add_node("matmul", {x, add_input({depth, other})}, shape);
    }
    const int64_t depth = std::exchange(shape[shape.size() - 2], other);
    return add_node("matmul", {add_input({other, depth}), x}, shape);
  }

  Sampler& rng_;
  bool computes_;  // Whether any node may do arithmetic.
  DType dtype_;
  RandomProblem drawn_;
  int values_ = 0;
};

RandomProblem draw_graph(Sampler& rng) { return GraphBuilder(rng).build(); }

}  // namespace

std::vector<ProblemSource> split_cat_problems() {
  return {{"split", draw_split, 2}, {"cat", draw_cat, 2}, {"graph", draw_graph, 5}};
}

}  // namespace conform
