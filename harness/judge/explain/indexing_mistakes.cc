// The ways in which a kernel of any operator may take the wrong elements of an input.
#include <algorithm>
#include <cmath>
#include <set>

#include "harness/judge/explain/hypotheses.h"

namespace conform {
namespace {

// On a shorter axis, many a fault comes to the same as one of these.
constexpr int64_t kShortestAxis = 6;
constexpr int64_t kShortestSplitAxis = 16;
constexpr int64_t kLargestGroup = 8;

struct InputAxis {
  size_t input;
  size_t axis;
  int64_t extent;
  std::string name;  // The input's.
};

void add_narrowed_integers(size_t input, const std::string& name, std::vector<Mistake>& found) {
  const auto add = [&](const std::string& what, const std::function<double(double)>& map) {
    found.push_back(with_values("narrowed:" + name, what, input, map));
  };
  for (const int bits : {8, 16}) {
    add(fmt::format("wraps the values of {} at 2^{}", name, bits),
        [bits](double x) { return std::fmod(x, std::ldexp(1.0, bits)); });
  }
  for (const FloatFormat* format : {&kBf16, &kF16, &kF32})
    add(fmt::format("rounds {} to {}", name, format->name), [format](double x) { return format->round(x); });
}

// Each part of a split sum may add the whole of a bias.
void add_multiples(size_t input, const std::string& name, std::vector<Mistake>& found) {
  for (const int times : {2, 3, 4, 8, 16}) {
    found.push_back(with_values("repeated:" + name, fmt::format("applies {} {} times", name, times), input,
                                [times](double x) { return x * times; }));
  }
}

// `inputs` share the index, as keys and values do.
void add_index_maps(const InputAxis& at, const std::vector<size_t>& inputs, const std::string& names,
                    std::vector<Mistake>& found) {
  const auto add = [&](const std::string& rule, const std::function<int64_t(int64_t)>& source) {
    found.push_back(with_rearranged(
        "index:" + at.name, fmt::format("reads axis {} of {} at {} instead of i", at.axis, names, rule),
        inputs, [at, source](const TensorView& view) { return taken(view, at.axis, at.extent, source); }));
  };
  std::vector<int64_t> periods;
  for (int64_t tile = kShortestSplitAxis; tile < at.extent; tile *= 2) periods.push_back(tile);
  for (int64_t group = 2; group < at.extent && group <= kLargestGroup; ++group) {
    if (at.extent % group != 0) continue;
    periods.insert(periods.end(), {group, at.extent / group});
    add(fmt::format("i / {}", group), [group](int64_t i) { return i / group; });
    add(fmt::format("i / {0} * {0}", group), [group](int64_t i) { return i / group * group; });
  }
  for (const int64_t period : std::set(periods.begin(), periods.end()))
    add(fmt::format("i % {}", period), [period](int64_t i) { return i % period; });
  add("i - 1", [](int64_t i) { return std::max<int64_t>(i - 1, 0); });
  add("i + 1", [last = at.extent - 1](int64_t i) { return std::min(i + 1, last); });
  add(fmt::format("{} - i", at.extent - 1), [last = at.extent - 1](int64_t i) { return last - i; });
}

// To an operator that is linear in the input, these are terms that are lost or counted twice.
void add_ranges(const InputAxis& at, int64_t inner, int times, std::vector<Mistake>& found) {
  for (const auto& range : likely_ranges(at.extent)) {
    const std::string what =
        fmt::format("{} indices {} to {} of the {} along axis {} of {}{}",
                    times == 0 ? "leaves out" : "counts", range.first, range.first + range.second - 1,
                    at.extent, at.axis, at.name, times == 0 ? ", as if they held zeros" : " twice");
    found.push_back({times == 0 ? "terms_dropped" : "terms_doubled", what, [=](MistakenCall& call) {
                       std::optional<Operand>& operand = call.inputs[at.input];
                       if (!operand) return;
                       operand = with_elements(*operand, [&](double x, int64_t position) {
                         const int64_t index = position / inner % at.extent - range.first;
                         return index >= 0 && index < range.second ? x * times : x;
                       });
                     }});
  }
}

}  // namespace

std::vector<Mistake> indexing_mistakes_of(const Operator& op, const CallDesc& call) {
  std::vector<Mistake> found;
  std::vector<InputAxis> axes;
  for (size_t input = 0; input < call.inputs.size() && !op.takes_list(); ++input) {
    const TensorDesc* desc = call.inputs[input];
    if (desc == nullptr || desc->count() == 0) continue;
    const std::string& name = op.input_name(input);
    if (desc->dtype == DType::s32 || desc->dtype == DType::s64) add_narrowed_integers(input, name, found);
    if (op.inputs[input].arity == Arity::optional && desc->dtype != DType::boolean)
      add_multiples(input, name, found);
    for (size_t axis = 0; axis < desc->rank(); ++axis) {
      if (desc->shape[axis] >= kShortestAxis) axes.push_back({input, axis, desc->shape[axis], name});
    }
  }
  // Kernels split the longest axes.
  std::ranges::stable_sort(axes, std::greater(), &InputAxis::extent);
  const bool computes = !std::ranges::all_of(call.outputs, &OutputDesc::is_moved);
  for (const InputAxis& at : axes) {
    if (computes && at.input == 0 && at.extent >= kShortestSplitAxis) {
      for (const int times : {0, 2}) add_ranges(at, split_at(call.shape(0), at.axis).inner, times, found);
    }
    add_index_maps(at, {at.input}, at.name, found);
    const size_t next = at.input + 1;
    if (next < call.inputs.size() && call.inputs[next] != nullptr && call.shape(next) == call.shape(at.input))
      add_index_maps(at, {at.input, next}, fmt::format("{} and {}", at.name, op.input_name(next)), found);
  }
  return found;
}

}  // namespace conform
