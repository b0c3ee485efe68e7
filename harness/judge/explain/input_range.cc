// The values of its input at which an elementwise kernel goes wrong.
#include <algorithm>
#include <cmath>

#include "harness/judge/explain/patterns.h"

namespace conform {
namespace {

constexpr double kLeastRangeBits = 16;

struct KnownLimit {
  double size;
  const char* what;
};
constexpr auto kKnownLimits = std::to_array<KnownLimit>({{11.09, "exp(x) overflows f16"},
                                                         {44.36, "exp(2x) overflows f32"},
                                                         {88.72, "exp(x) overflows f32"},
                                                         {354.9, "exp(2x) overflows f64"},
                                                         {709.78, "exp(x) overflows f64"},
                                                         {255.9, "x * x overflows f16"}});

// `last_right` and `first_wrong` are magnitudes.
std::string limit_between(double last_right, double first_wrong) {
  for (const auto& [size, what] : kKnownLimits) {
    if (last_right <= size && size <= first_wrong && first_wrong < 1.25 * last_right)
      return fmt::format(", and {} from {:.3g}", what, size);
  }
  return "";
}

// `keys` has a number for each element of the output. Empty unless the errors fill a range of them.
std::string range_of(std::span<const uint32_t> wrong, const std::vector<double>& keys,
                     const std::string& name) {
  if (std::ranges::any_of(wrong, [&](uint32_t at) { return std::isnan(keys[at]); })) return "";
  std::vector<double> wrong_keys;
  for (const uint32_t at : wrong) wrong_keys.push_back(keys[at]);
  std::ranges::sort(wrong_keys);
  const double low = wrong_keys.front();
  const double high = wrong_keys.back();
  size_t inside = 0;
  double below = -HUGE_VAL;
  double above = HUGE_VAL;
  for (const double key : keys) {
    inside += key >= low && key <= high ? 1 : 0;
    if (key < low) below = std::max(below, key);
    if (key > high) above = std::min(above, key);
  }
  // Two wrong values only give the range its ends.
  const auto distinct = static_cast<double>(std::ranges::unique(wrong_keys).begin() - wrong_keys.begin());
  const double bits =
      (distinct - 2) * std::log2(static_cast<double>(keys.size()) / static_cast<double>(inside));
  if (bits < kLeastRangeBits || 4 * wrong.size() < 3 * inside) return "";
  if (std::isinf(above))
    return fmt::format("It is wrong only where {} >= {:.6g}{}.", name, low, limit_between(below, low));
  if (std::isinf(below))
    return fmt::format("It is wrong only where {} <= {:.6g}{}.", name, high, limit_between(-above, -high));
  return fmt::format("It is wrong only where {} is from {:.6g} to {:.6g}.", name, low, high);
}

bool has_only_wrong_zeros(const ComparedOutput& output) {
  return std::ranges::all_of(output.wrong, [&](uint32_t at) { return output.got[at] == 0; });
}

// Where a function's tail is cut to zero, the far part of it is still within the bound.
std::vector<uint32_t> inexact_zeros(const ComparedOutput& output) {
  std::vector<uint32_t> zeros;
  for (uint32_t at = 0; at < output.got.size(); ++at) {
    if (output.got[at] == 0 && (output.right[at].expected != 0 || !output.right[at].passes))
      zeros.push_back(at);
  }
  return zeros;
}

std::string range_in(const ComparedOutput& output, const TensorView& input, const std::string& name) {
  std::vector<double> keys = TensorReader(input).all_values();
  std::string range = has_only_wrong_zeros(output) ? range_of(inexact_zeros(output), keys, name) : "";
  if (range.empty()) range = range_of(output.wrong, keys, name);
  for (double& key : keys) key = std::abs(key);
  return range.empty() ? range_of(output.wrong, keys, fmt::format("|{}|", name)) : range;
}

}  // namespace

std::string describe_input_range(const Problem& problem, const Comparison& comparison) {
  const ComparedOutput& output = comparison.front();
  if (comparison.size() > 1 || output.wrong.empty() || output.shape.empty()) return "";
  // A small relative error exceeds the bound only where the value is large, or small.
  if (has_small_errors(comparison) && !has_only_wrong_zeros(output)) return "";
  Shape gated = output.shape;
  gated.back() *= 2;
  for (size_t i = 0; i < problem.inputs.size(); ++i) {
    const TensorView& input = problem.inputs[i].operand().view;
    const std::string& name = problem.graph.value_names[i];
    std::string range;
    if (input.desc.shape == output.shape) range = range_in(output, input, name);
    if (input.desc.shape == gated)
      range = range_in(output, sliced(input, gated.size() - 1, 0, output.shape.back()),
                       fmt::format("{}[..., :{}]", name, output.shape.back()));
    if (!range.empty()) return range;
  }
  return "";
}

}  // namespace conform
