// Patterns in what the wrong values are.
#include <algorithm>
#include <cmath>
#include <set>

#include "harness/judge/explain/patterns.h"

namespace conform {
namespace {

constexpr size_t kFewestValues = 4;

bool holds_poison(const ComparedOutput& output, Poison poison) {
  // Arithmetic keeps a NaN's payload on most processors, but not its sign.
  const uint64_t mask = UINT64_MAX >> (64 - row_of(output.dtype).bits + (is_float(output.dtype) ? 1 : 0));
  const uint64_t pattern = poison_bits(poison_pattern(poison, output.dtype), output.dtype) & mask;
  size_t poisoned = 0;
  size_t candidates = 0;
  for (const uint32_t position : output.wrong) {
    poisoned += (output.bits_at(position) & mask) == pattern ? 1 : 0;
    candidates += !is_float(output.dtype) || std::isnan(output.got[position]) ? 1 : 0;
  }
  if (size_of(output.dtype) == 1)
    return output.is_moved && poisoned >= kFewestValues && poisoned * 8 >= candidates;
  return poisoned > 0 && (poisoned * 2 >= candidates || !is_float(output.dtype));
}

// Whether the positions that `counts` accepts have several different right values.
template <class Counts>
bool has_variety(const ComparedOutput& output, const Counts& counts) {
  std::set<double> values;
  for (const uint32_t position : output.wrong) {
    const double expected = output.right[position].expected;
    if (is_telling(expected) && counts(position)) values.insert(expected);
    if (values.size() >= kFewestValues) return true;
  }
  return false;
}

// The elements at one index of an axis, or else those along it, are a group.
struct Grouping {
  AxisSplit around;
  bool is_along;
  std::string each;  // "each head"; empty for one group.

  [[nodiscard]] size_t count() const {
    return static_cast<size_t>(is_along ? around.outer * around.inner : around.extent);
  }
  [[nodiscard]] size_t of(size_t position) const {
    const int64_t at = static_cast<int64_t>(position) / around.inner;
    return static_cast<size_t>(is_along ? at / around.extent * around.inner +
                                              static_cast<int64_t>(position) % around.inner
                                        : at % around.extent);
  }
};

std::vector<Grouping> groupings_of(const ComparedOutput& output) {
  constexpr size_t kSmallestGroup = 4;
  std::vector<Grouping> found = {{{1, 1, std::ssize(output.got)}, false, ""}};
  const auto add = [&](const Grouping& grouping) {
    if (grouping.count() > 1 && output.got.size() / grouping.count() >= kSmallestGroup)
      found.push_back(grouping);
  };
  for (size_t axis = 0; axis < output.shape.size(); ++axis) {
    const std::string_view name = output.axis_names[axis];
    add({split_at(output.shape, axis), false,
         name.empty() ? fmt::format("each index of axis {}", axis) : fmt::format("each {}", name)});
  }
  for (size_t axis = 0; axis < output.shape.size() && output.shape.size() > 2; ++axis)
    add({split_at(output.shape, axis), true, fmt::format("each 1-D slice along axis {}", axis)});
  return found;
}

// For each group, the factor or offset that takes every right value to the wrong one, if all groups have one.
std::optional<std::vector<double>> fit_groups(const ComparedOutput& output, const Grouping& grouping,
                                              bool is_factor) {
  constexpr double kFar = std::numeric_limits<double>::infinity();
  std::vector<std::pair<double, double>> ranges(grouping.count(), {-kFar, kFar});
  for (size_t i = 0; i < output.got.size(); ++i) {
    const double got = output.got[i];
    const auto [expected, allowed, passes] = output.right[i];
    if (!std::isfinite(got) || !std::isfinite(expected) || (is_factor && std::abs(expected) <= allowed)) {
      if (!passes && (!std::isfinite(got) || !std::isfinite(expected) || allowed == 0)) return std::nullopt;
      continue;
    }
    const double rounding = is_float(output.dtype) || is_factor ? output.step_at(got) / 2 : 0;
    const double middle = is_factor ? got / expected : got - expected;
    const double slack = is_factor ? (rounding + std::abs(middle) * allowed) / (std::abs(expected) - allowed)
                                   : rounding + allowed;
    auto& [low, high] = ranges[grouping.of(i)];
    low = std::max(low, middle - slack);
    high = std::min(high, middle + slack);
    if (low > high) return std::nullopt;
  }
  std::vector<double> fitted;
  for (const auto& [low, high] : ranges) fitted.push_back(std::isfinite(high - low) ? (low + high) / 2 : NAN);
  return fitted;
}

// Any line passes near points that are barely wrong, and through a group's only wrong one.
bool is_a_telling_fit(const ComparedOutput& output, const Grouping& grouping) {
  const auto is_far = [&](uint32_t position) {
    const double error = std::abs(output.got[position] - output.right[position].expected);
    return is_telling(output.got[position]) && error >= 4 * output.right[position].allowed;
  };
  std::vector<size_t> far(grouping.count());
  for (const uint32_t position : output.wrong) far[grouping.of(position)] += is_far(position) ? 1 : 0;
  const auto fullest = static_cast<size_t>(std::ranges::max_element(far) - far.begin());
  return has_variety(output,
                     [&](uint32_t position) { return grouping.of(position) == fullest && is_far(position); });
}

// Whether a wrong element is off by about half its value or more. One whose terms cancel does not count: any
// error is large beside it, and so is its bound.
bool has_large_error(const ComparedOutput& output) {
  const auto looseness = [&](size_t at) {
    return output.right[at].allowed / std::abs(output.right[at].expected);
  };
  std::vector<double> all;
  for (size_t i = 0; i < output.got.size(); ++i) {
    if (std::isfinite(looseness(i))) all.push_back(looseness(i));
  }
  if (all.empty()) return false;
  const auto median = all.begin() + std::ssize(all) / 2;
  std::ranges::nth_element(all, median);
  const double usual = 4 * std::max(*median, 4 * format_of(output.dtype).unit_roundoff());
  return std::ranges::any_of(output.wrong, [&](uint32_t at) {
    const double expected = output.right[at].expected;
    return std::abs(output.got[at] - expected) >= 0.4 * std::abs(expected) && looseness(at) <= usual;
  });
}

}  // namespace

std::optional<Pattern> special_values(const ComparedOutput& output) {
  if (holds_poison(output, Poison::input))
    return Pattern{
        "poison",
        "reads out of bounds: its output holds guard bytes from around an input or between its elements"};
  if (holds_poison(output, Poison::scratch))
    return Pattern{
        "scratch",
        "reads uninitialised scratch memory: its output holds the pattern that scratch starts with"};

  const auto all_wrong = [&](const auto& test) {
    return std::ranges::all_of(output.wrong,
                               [&](uint32_t at) { return test(output.got[at], output.right[at].expected); });
  };
  const auto is_zero = [](double value) { return value == 0; };
  if (all_wrong([](double got, double expected) {
        return got == expected || (std::isnan(got) && std::isnan(expected));
      }))
    return Pattern{"special_bits", "changes the signs of zeros or the payloads of NaNs, and nothing else"};
  if (std::ranges::all_of(output.got, is_zero)) return Pattern{"zeros", "returns all zeros"};
  const double least_normal =
      is_float(output.dtype) ? std::ldexp(1.0, format_of(output.dtype).min_exponent) : 0;
  if (output.is_moved && all_wrong([&](double got, double expected) {
        return !(std::abs(expected) >= least_normal) && !is_telling(got);
      }) &&
      least_normal > 0)
    return Pattern{"special_bits", "changes subnormals, zeros or NaNs, and nothing else"};
  if (all_wrong([](double /*got*/, double expected) { return !std::isfinite(expected); }))
    return Pattern{
        "specials_lost",
        fmt::format("is wrong only where the correct result is NaN or infinite, and gives {:.6g} for {}",
                    output.got[output.wrong.front()], output.right[output.wrong.front()].expected)};
  if (all_wrong([](double got, double /*expected*/) { return got == 0; }))
    return Pattern{"zeros", "returns zero instead of the correct value"};
  if (all_wrong([](double got, double /*expected*/) { return std::isnan(got); }))
    return Pattern{"nan", "returns NaN instead of the correct value"};
  if (all_wrong([](double got, double /*expected*/) { return !std::isfinite(got); }))
    return Pattern{"infinite", "returns infinity or NaN instead of the correct value, as after an overflow"};
  const double first = output.got[output.wrong.front()];
  if (all_wrong([&](double got, double /*expected*/) { return got == first; }) &&
      output.wrong.size() >= kFewestValues &&
      (has_variety(output, [](uint32_t /*at*/) { return true; }) ||
       all_wrong([](double /*got*/, double expected) { return expected == 0; })))
    return Pattern{"constant",
                   fmt::format("returns the constant {:.10g} instead of the correct value", first)};
  return std::nullopt;
}

std::optional<Pattern> affine_error(const ComparedOutput& output) {
  if (output.is_moved) return std::nullopt;
  for (const Grouping& grouping : groupings_of(output)) {
    for (const bool is_factor : {true, false}) {
      const std::optional<std::vector<double>> fitted = fit_groups(output, grouping, is_factor);
      if (!fitted || !is_a_telling_fit(output, grouping)) continue;
      const std::string name = is_factor ? "factor" : "offset";
      const char* verb = is_factor ? "times" : "plus";
      if (grouping.count() == 1)
        return Pattern{name, fmt::format("returns the correct output {} {:.6g}", verb, fitted->front())};
      return Pattern{name + "s",
                     fmt::format("returns the correct output {} a separate number for {}, such as {:.6g}",
                                 verb, grouping.each, (*fitted)[grouping.of(output.wrong.front())])};
    }
  }
  return std::nullopt;
}

std::optional<Pattern> small_errors(const ComparedOutput& output) {
  double squares = 0;
  double error_squares = 0;
  double largest = 0;
  double largest_error = 0;
  double outward_steps = 0;
  double count = 0;
  for (size_t i = 0; i < output.got.size(); ++i) {
    const double expected = output.right[i].expected;
    const double error = output.got[i] - expected;
    if (!std::isfinite(error) && !output.right[i].passes) return std::nullopt;
    if (!std::isfinite(error) || std::isinf(output.right[i].allowed)) continue;
    squares += expected * expected;
    error_squares += error * error;
    largest = std::max(largest, std::abs(expected));
    largest_error = std::max(largest_error, std::abs(error));
    outward_steps += std::clamp((expected < 0 ? -error : error) / output.step_at(expected), -1.0, 1.0);
    count += 1;
  }
  if (size_of(output.dtype) == 1) {
    if (output.is_moved || largest_error > 1.5) return std::nullopt;
    return Pattern{"off_by_one", "is off by one in each wrong element, as if it rounded differently"};
  }
  const double bits = std::log2(squares / error_squares) / 2;
  if (!(bits >= 5) || std::isinf(bits) || largest_error > largest / 8) return std::nullopt;
  if (!is_float(output.dtype)) {
    if (bits < 20) return std::nullopt;
    return Pattern{
        "small",
        fmt::format("gets the low bits wrong: its output is accurate to about {:.0f} bits (f32 has 24)",
                    bits)};
  }
  if (has_large_error(output)) return std::nullopt;
  const int digits = format_of(output.dtype).digits;
  // A few gross errors among many right elements are no loss of precision.
  const auto is_gross = [&](uint32_t at) {
    return std::abs(output.got[at] - output.right[at].expected) > std::abs(output.right[at].expected) / 8;
  };
  if (!output.wrong.empty() && output.wrong.size() * 64 < output.got.size() &&
      error_squares < 2 * largest_error * largest_error && std::ranges::all_of(output.wrong, is_gross))
    return std::nullopt;
  if (const double lean = outward_steps / count; count >= 32 && std::abs(lean) > 0.25 && bits > digits - 2)
    return Pattern{
        "bias",
        fmt::format("has a rounding bias: its errors are small, but lean {} zero by {:.2f} ulp on average",
                    lean < 0 ? "toward" : "away from", std::abs(lean))};
  if (bits > digits - 0.5) return Pattern{"small", "has small errors in some elements, but not on average"};
  const bool is_near_half = output.dtype == DType::f32 && bits > 8.5 && bits < 13.5;
  return Pattern{
      "small",
      fmt::format("has small errors: its output is accurate to about {:.0f} bits ({} has {}{})", bits,
                  name_of(output.dtype), digits, is_near_half ? ", and TF32 and f16 have 11" : "")};
}

}  // namespace conform
