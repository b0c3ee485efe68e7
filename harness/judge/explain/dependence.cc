// Which input elements the wrong outputs depend on. The reference says, when those elements are changed.
#include <algorithm>
#include <atomic>
#include <cmath>

#include "harness/judge/explain/causes.h"
#include "harness/judge/explain/patterns.h"

namespace conform {
namespace {

// Some of an input's elements.
struct Marked {
  std::string what;  // Follows "an element of x that".
  std::function<bool(double value, int64_t position)> has;
  bool is_unusual = true;  // It is worth telling for any errors, and not just for zeros, NaNs and infinities.
  bool needs_contrast =
      false;  // It is worth telling only if the elements that do not depend on it are right.
};

std::vector<Marked> far_elements(const TensorDesc& desc) {
  std::vector<Marked> found;
  const auto add = [&](const char* distance, int64_t least) {
    if (storage_count(desc) <= least) return;
    found.push_back({fmt::format("lies {} or more from its start, where a 32-bit offset overflows", distance),
                     [&desc, least](double /*value*/, int64_t position) {
                       return offset_of(desc, coordinates_of(position, desc.shape)) >= least;
                     }});
  };
  add("2^32 elements", int64_t{1} << 32);
  add("2^31 elements", int64_t{1} << 31);
  add("2^31 bytes", (int64_t{1} << 31) / size_of(desc.dtype));
  return found;
}

std::vector<Marked> odd_values(DType dtype) {
  std::vector<Marked> found;
  const auto add = [&](std::string what, const std::function<bool(double)>& test) -> Marked& {
    return found.emplace_back(
        Marked{std::move(what), [test](double x, int64_t /*position*/) { return test(x); }});
  };
  if (is_float(dtype)) {
    add("is NaN", [](double x) { return std::isnan(x); });
    add("is -inf", [](double x) { return x == -INFINITY; });
    add("is infinite", [](double x) { return std::isinf(x); });
    // Past these, an f32 square, an f16 value, an f16 square and an f32 exponential overflow.
    for (const double limit : {1.8e19, 65504.0, 255.0, 88.0})
      add(fmt::format("is over {:g} in magnitude", limit), [limit](double x) {
        return std::abs(x) > limit;
      }).is_unusual = false;
  } else if (size_of(dtype) >= 4) {
    add("is negative", [](double x) { return x < 0; }).needs_contrast = true;
    for (const double limit : {65536.0, 32768.0})
      add(fmt::format("is {:g} or more", limit), [limit](double x) { return x >= limit; }).needs_contrast =
          true;
  }
  Marked& zero = add("is 0", [](double x) { return x == 0; });
  zero.is_unusual = false;
  zero.needs_contrast = true;
  return found;
}

// Another value, which changes whatever depends on it. An index stays in range.
double changed(double value, DType dtype) {
  if (is_float(dtype)) return std::isfinite(value) ? NAN : 1;
  return value > 0 ? value - 1 : static_cast<double>(value == 0);
}

// How many right elements depend on the marked ones. Nothing unless every wrong element does.
std::optional<size_t> count_right_dependents(const Problem& problem, const Comparison& comparison,
                                             size_t input, const Marked& marked, const Deadline& deadline) {
  deadline.check();
  std::vector<Operand> inputs = problem.operands();
  bool has_any = false;
  inputs[input] = with_elements(inputs[input], [&](double value, int64_t position) {
    if (!marked.has(value, position)) return value;
    has_any = true;
    return changed(value, inputs[input].dtype);
  });
  if (!has_any) return std::nullopt;
  std::atomic<size_t> right_ones = 0;
  const auto receive = [&](size_t output, size_t first, std::span<const Judged> block) {
    deadline.check();
    for (size_t i = 0; i < block.size(); ++i) {
      const Judged& before = comparison[output].right[first + i];
      const bool depends = block[i].expected != before.expected &&
                           !(std::isnan(block[i].expected) && std::isnan(before.expected));
      if (!depends && !before.passes) throw Misfit();
      if (depends && before.passes) ++right_ones;
    }
  };
  try {
    if (is_possible(
            [&] { judge_by(problem.graph, inputs, problem.precision(), problem, comparison, receive); }))
      return right_ones;
  } catch (const Misfit&) {  // NOLINT(bugprone-empty-catch): some wrong element does not depend on them.
  }
  return std::nullopt;
}

// Whether each wrong element is, or should be, a zero, a NaN or an infinity.
bool are_errors_special(const Comparison& comparison) {
  return std::ranges::all_of(comparison, [](const ComparedOutput& output) {
    return std::ranges::none_of(output.wrong, [&](uint32_t at) {
      return is_telling(output.got[at]) && std::isfinite(output.right[at].expected);
    });
  });
}

std::string describe_marked(const Problem& problem, const Comparison& comparison, bool holds_poison,
                            const Deadline& deadline) {
  size_t right = 0;
  for (const ComparedOutput& output : comparison) right += output.got.size() - output.wrong.size();
  const bool are_special = are_errors_special(comparison);
  std::string loose;
  for (size_t input = 0; input < problem.inputs.size(); ++input) {
    const TensorDesc& desc = problem.inputs[input].desc();
    std::vector<Marked> kinds = far_elements(desc);
    if (kinds.empty() && !holds_poison) kinds = odd_values(desc.dtype);
    for (const Marked& marked : kinds) {
      if (!are_special && (!marked.is_unusual || right == 0)) continue;
      const std::optional<size_t> others =
          count_right_dependents(problem, comparison, input, marked, deadline);
      if (!others) continue;
      const std::string element =
          fmt::format("an element of {} that {}", problem.graph.value_names[input], marked.what);
      if (*others == 0 && right > 0)
        return fmt::format("The wrong elements are just those that depend on {}.", element);
      if (loose.empty() && are_special && !marked.needs_contrast)
        loose = fmt::format("Each wrong element depends on {}.", element);
    }
  }
  return loose;
}

}  // namespace

std::string describe_dependence(const Problem& problem, const Comparison& comparison, bool holds_poison,
                                const Deadline& deadline) {
  if (is_each_element_right(comparison)) return "";
  for (size_t input = 0; input < problem.inputs.size(); ++input) {
    if (problem.inputs[input].desc().count() == 0 && !comparison.front().is_moved)
      return fmt::format("{} has no elements.", problem.graph.value_names[input]);
  }
  if (std::string range = describe_input_range(problem, comparison); !range.empty()) return range;
  try {
    return describe_marked(problem, comparison, holds_poison, deadline);
  } catch (const OutOfTime&) {
    return "";
  }
}

}  // namespace conform
