// How weight_norm goes wrong: the gain's shape, the norm's axes, and the norm's formula and range.
#include "references/operators/diagnostics.h"

#include <cmath>

#include "references/formula/mistakes.h"
#include "references/operators/weight_norm/problem.h"
#include "references/primitives/streaming.h"
#include "references/primitives/sum_error.h"

namespace conform {
namespace {

using Map = std::function<double(double)>;

// A norm as root(the sum of term(v)), over the elements [first, first + count) of each slice.
struct Norm {
  Shape shape;  // v's, with 1 on each axis that is summed over.
  Map term = [](double v) { return v * v; };
  Map root = [](double sum) { return std::sqrt(sum); };
  int64_t first = 0;
  int64_t count = std::numeric_limits<int64_t>::max();
};

TensorView slice_norms(const TensorView& v, const Norm& norm) {
  std::vector<size_t> kept_first;
  for (const bool kept : {true, false}) {
    for (size_t axis = 0; axis < norm.shape.size(); ++axis) {
      if ((norm.shape[axis] != 1) == kept) kept_first.push_back(axis);
    }
  }
  const TensorReader reader(permuted(v, kept_first));
  std::vector<double> norms(static_cast<size_t>(element_count(norm.shape)));
  const int64_t length = v.desc.count() / std::ssize(norms);
  const int64_t count = std::min(norm.count, length);
  std::vector<double> slice;
  for (size_t i = 0; i < norms.size(); ++i) {
    reader.block(static_cast<int64_t>(i) * length + norm.first, 1, count, count, slice);
    double sum = 0;
    for (const double value : slice) sum += norm.term(value);
    norms[i] = norm.root(sum);
  }
  return tensor_of(norm.shape, std::move(norms));
}

Mistake with_norm(const WeightNormProblem& p, const Norm& norm, std::string id, std::string what) {
  return with_evaluator(std::move(id), std::move(what), [=](const Evaluation& evaluation) {
    const TensorView& v = evaluation.inputs[0]->view;
    const Precision precision = evaluation.precision();
    const double relative =
        SumError(precision, v.desc.count() / element_count(norm.shape), true).random_form().of_sum +
        6 * precision.u + 3 * precision.h;
    stream_elementwise({v, reshaped(evaluation.inputs[1]->view, p.g_shape), slice_norms(v, norm)},
                       p.output_shape, evaluation.sink, [&](const ElementBlock& block) {
                         for (size_t i = 0; i < block.values.size(); ++i) {
                           const double w = block.values[i] =
                               block.at(0, i) * block.at(1, i) / block.at(2, i);
                           block.bounds[i] = total_bound(w, std::abs(w) * relative + 2 * precision.tau);
                         }
                       });
  });
}

void add_axes(const WeightNormProblem& p, const Shape& v, std::vector<Mistake>& found) {
  const auto add = [&](const Shape& shape, const std::string& what) {
    if (shape != p.norm_shape) found.push_back(with_norm(p, {shape}, "norm_axis", what));
  };
  const Shape ones(v.size(), 1);
  add(ones, "takes one norm over all of v instead of one per index of dim");
  for (size_t axis = 0; axis < v.size(); ++axis) {
    if (v[axis] == 1) continue;
    Shape kept = ones;
    kept[axis] = v[axis];
    add(kept, fmt::format("takes one norm per index of axis {} instead of per index of dim", axis));
  }
  for (size_t axis = 0; axis < v.size() && v.size() > 2; ++axis) {
    Shape along = v;
    along[axis] = 1;
    add(along, fmt::format("takes the norm over axis {} only instead of every axis except dim", axis));
  }
}

void add_gains(const WeightNormProblem& p, const Shape& v, std::vector<Mistake>& found) {
  const int64_t gains = element_count(p.g_shape);
  const auto with_gain = [&](const char* id, const std::string& what, const Shape& shape) {
    if (shape == p.g_shape || element_count(shape) > gains) return;
    found.push_back({id, what, [=](MistakenCall& call) {
                       call.attrs.values["g_rule"] = std::string("broadcast");
                       call.rearrange_input(1, [&](const TensorView& g) {
                         const TensorView read = sliced(flattened(g), 0, 0, element_count(shape));
                         return broadcast_to(reshaped(read, shape), p.output_shape);
                       });
                     }});
  };
  with_gain("g_flat", "ignores the shape of g, and reads one gain per norm instead of broadcasting it",
            p.norm_shape);
  for (size_t axis = 0; axis < v.size() && p.g_shape == p.norm_shape; ++axis) {
    Shape along(v.size(), 1);
    along[axis] = v[axis];
    if (v[axis] == gains)
      with_gain("g_axis", fmt::format("applies g along axis {} instead of along dim", axis), along);
  }
  found.push_back(with_values("ignored:g", "ignores g", 1, [](double /*gain*/) { return 1; }));
}

void add_formulas(const WeightNormProblem& p, std::vector<Mistake>& found) {
  const auto add_root = [&](const char* id, const std::string& what, const Map& root) {
    found.push_back(with_norm(p, {.shape = p.norm_shape, .root = root}, id, what));
  };
  const int64_t length = p.slices.outer * p.slices.inner;
  add_root("norm_formula", "divides v by the sum of squares without taking the square root",
           [](double sum) { return sum; });
  add_root("norm_formula", "divides v by its root mean square instead of its L2 norm",
           [=](double sum) { return std::sqrt(sum / static_cast<double>(length)); });
  found.push_back(
      with_norm(p, {p.norm_shape, [](double v) { return std::abs(v); }, [](double sum) { return sum; }},
                "norm_formula", "divides v by its L1 norm instead of its L2 norm"));
  for (const double epsilon : {1e-5, 1e-6, 1e-7, 1e-8, 1e-12}) {
    add_root("epsilon", fmt::format("adds an epsilon of {:g} to the sum of squares", epsilon),
             [=](double sum) { return std::sqrt(sum + epsilon); });
    add_root("epsilon", fmt::format("adds an epsilon of {:g} to the norm", epsilon),
             [=](double sum) { return std::sqrt(sum) + epsilon; });
    add_root("epsilon", fmt::format("clamps the norm to at least {:g}", epsilon),
             [=](double sum) { return std::max(std::sqrt(sum), epsilon); });
  }
  for (const PartialSum& sum : partial_sums(length, "squares in each norm"))
    found.push_back(
        with_norm(p, {.shape = p.norm_shape, .first = sum.first, .count = sum.count}, sum.id, sum.what));
}

// Only what leaves the normal range of the format is rounded to it, since the bound covers the rest.
Map range_of(const FloatFormat& format) {
  return [&format](double value) {
    return value > format.largest() || value < std::ldexp(1.0, format.min_exponent) ? format.round(value)
                                                                                    : value;
  };
}

void add_ranges(const WeightNormProblem& p, DType dtype, std::vector<Mistake>& found) {
  const auto add = [&](const char* id, const std::string& what, const Norm& norm) {
    found.emplace_back(with_norm(p, norm, id, what)).is_rare = true;
  };
  const FloatFormat& format = dtype == DType::f16 ? kF16 : kF32;
  const Map fit = range_of(format);
  if (dtype == DType::f16) {
    add("range", "overflows or underflows f16 while computing the norm",
        {.shape = p.norm_shape, .root = [=](double sum) { return fit(std::sqrt(sum)); }});
  }
  add("range",
      fmt::format("keeps the squares or their sum in {}, where they overflow or underflow", format.name),
      {p.norm_shape, [=](double v) { return fit(v * v); }, [=](double sum) { return std::sqrt(fit(sum)); }});
  add("zero_slice", "returns zeros instead of NaN where the norm is 0",
      {.shape = p.norm_shape, .root = [](double sum) { return sum == 0 ? 1 : std::sqrt(sum); }});
}

std::vector<Mistake> weight_norm_mistakes(const CallDesc& call) {
  const WeightNormProblem p = weight_norm_problem(call.shape(0), call.shape(1), call.attrs);
  std::vector<Mistake> found;
  add_gains(p, call.shape(0), found);
  add_axes(p, call.shape(0), found);
  add_formulas(p, found);
  add_ranges(p, call.inputs[0]->dtype, found);
  return found;
}

std::vector<Trait> weight_norm_traits(const CallDesc& call) {
  const WeightNormProblem p = weight_norm_problem(call.shape(0), call.shape(1), call.attrs);
  std::vector<Trait> found = {
      {"the number of norms", std::to_string(p.slices.extent)},
      {"the number of elements per norm", std::to_string(p.slices.outer * p.slices.inner)}};
  if (const std::optional<int64_t> dim = call.attrs.find<int64_t>("dim")) {
    const size_t axis = resolve_axis(*dim, call.shape(0).size());
    if (axis == 0) found.push_back({"dim", "the first axis"});
    if (axis + 1 == call.shape(0).size()) found.push_back({"dim", "the last axis"});
    if (axis > 0 && axis + 1 < call.shape(0).size()) found.push_back({"dim", "a middle axis"});
  }
  return found;
}

}  // namespace

const Diagnostics kWeightNormDiagnostics = {weight_norm_mistakes, weight_norm_traits};

}  // namespace conform
