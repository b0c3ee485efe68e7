// Mistakes in a formula's calls: another function, or other arguments.
#include <cmath>
#include <numbers>
#include <set>
#include <utility>

#include "references/formula/mutator.h"
#include "references/primitives/arithmetic.h"
#include "references/primitives/convolution.h"
#include "references/primitives/functions.h"
#include "references/primitives/moves.h"
#include "references/primitives/narrow.h"
#include "references/primitives/rounding.h"

namespace conform::formula {
namespace {

// Either may stand in for the other, and they have the same parameters.
constexpr auto kConfusedFunctions =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"exp", "exp2"},
                                                                  {"exp", "expm1"},
                                                                  {"log", "log2"},
                                                                  {"log", "log1p"},
                                                                  {"sqrt", "rsqrt"},
                                                                  {"sigmoid", "tanh"},
                                                                  {"sin", "cos"},
                                                                  {"floor", "trunc"},
                                                                  {"floor", "ceil"},
                                                                  {"rint", "trunc"},
                                                                  {"round", "trunc"},
                                                                  {"maximum", "minimum"},
                                                                  {"max", "min"},
                                                                  {"sum", "mean"},
                                                                  {"var", "std"},
                                                                  {"argmax", "argmin"},
                                                                  {"softmax", "log_softmax"},
                                                                  {"tril", "triu"},
                                                                  {"put", "index_add"},
                                                                  {"put_along_axis", "scatter_add"}});

void change_arguments(const Expression& at, const Call& call, Mutator& mutator) {
  const auto add = [&](const Mutation& mutation, const std::string& name, const Value& value) {
    mutator.add_to_call(at, mutation, [name, value](Call changed) {
      changed.arguments[name] = value;
      return changed.run();
    });
  };
  for (const auto& [name, value] : call.arguments) {
    if (name == "axis" && value.is<int64_t>() && call.arguments.contains("x") && call["x"].is<Tensor>()) {
      const int64_t rank = std::ssize(call.x()->shape);
      for (int64_t axis = -rank; axis < 0; ++axis) {
        if ((value.integer() - axis) % rank == 0) continue;
        add({"axis", std::to_string(axis), fmt::format("uses axis {} in `{}`", axis, at.source)}, name, axis);
      }
    }
    if (name == "ddof") {
      add({"count", "",
           fmt::format("divides by {} in `{}`",
                       value.real() == 0 ? "n - 1 instead of n" : "n instead of n - ddof", at.source)},
          name, value.real() == 0 ? 1.0 : 0.0);
    }
    if ((name == "bias" || name == "min" || name == "max") && !value.is_none())
      add({"term_dropped", name, fmt::format("ignores the {} argument of `{}`", name, at.source)}, name,
          Value());
    for (const int64_t step : {-1, 1}) {
      if (name == "k" && is_one_of(call, {"tril", "triu"}) && std::abs(value.real()) < 0x1p62)
        add({"off_by_one", fmt::format("{:+}", step),
             fmt::format("uses diagonal {} in `{}`", value.integer() + step, at.source)},
            name, value.integer() + step);
    }
  }
}

// A kernel with the wrong window still fills an output of the right shape.
Tensor run_to_fill(Call call, const Shape& shape) {
  const Tensor x = call.x();
  const Tensor fill = Value(is_one_of(call, {"max_pool"}) ? -HUGE_VAL : 0.0).tensor_beside(x);
  Tensor y = call.run().tensor();
  for (size_t axis = 2; axis < shape.size(); ++axis) {
    for (int64_t more = 1; y->shape[axis] < shape[axis]; more *= 2) {
      call.arguments["x"] = primitive::pad(call.x(), axis, 0, more, fill);
      y = call.run().tensor();
    }
  }
  for (size_t axis = 2; axis < shape.size(); ++axis) y = primitive::slice(y, axis, 0, shape[axis]);
  return y;
}

void change_window(const Expression& at, const Call& call, Mutator& mutator) {
  const Shape shape = mutator.right[at].tensor()->shape;
  for (const std::string name : {"size", "stride", "padding", "dilation"}) {
    if (!call.arguments.contains(name) || call[name].is_none() || element_count(shape) == 0) continue;
    const Shape right = call[name].integers();
    if (right.empty()) continue;
    const size_t rank = right.size();
    const std::set<Shape> others = {Shape(rank, name == "padding" ? 0 : 1), Shape(rank, right.front()),
                                    Shape(rank, right.back()), Shape(right.rbegin(), right.rend())};
    for (const Shape& other : others) {
      if (other == right) continue;
      const std::string what =
          fmt::format("uses {} for the window's {} instead of {}", to_string(other), name, to_string(right));
      mutator.add_to_call(at, {"window", "", what}, [=](Call changed) {
        changed.arguments[name] = other;
        return run_to_fill(std::move(changed), shape);
      });
    }
  }
}

void start_from_zero(const Expression& at, const Call& call, Mutator& mutator) {
  const std::string what = fmt::format("counts a 0 in `{}`, as its starting value or as padding", at.source);
  const Builtin* bound = &builtin_named(is_one_of(call, {"min"}) ? "minimum" : "maximum");
  mutator.add_to_call(at, {"zero_start", "", what, true}, [bound](const Call& changed) {
    return Call{bound, {{"a", changed.run()}, {"b", 0.0}}, changed.partner}.run();
  });
}

// GELU is x / 2 * (1 + erf(u)), where u = x / sqrt(2).
void approximate_erf(const Expression& at, Mutator& mutator) {
  const auto add = [&](const std::string& form, double linear, double cubic) {
    mutator.add_to_call(
        at,
        {"approximation", form,
         fmt::format("replaces `{}` with the {} approximation of GELU", at.source, form)},
        [=](const Call& call) {
          const Value square = apply_binary("*", call["x"], call["x"]);
          const Value slope = apply_binary("+", apply_binary("*", square, cubic * linear), linear);
          return primitive::apply_function("tanh", apply_binary("*", call["x"], slope).tensor());
        });
  };
  add("tanh", 2 * std::numbers::inv_sqrtpi, 2 * 0.044715);
  add("sigmoid", 1.702 / std::numbers::sqrt2, 0);
}

// A transform spreads its errors over a tile or the whole image. These sizes cover cuDNN's, with room to
// spare.
void convolve_by_transform(const Expression& at, const Call& call, Mutator& mutator) {
  const Shape& weight = call["weight"].tensor()->shape;
  const int64_t taps = element_count(std::span(weight).subspan(2));
  if (mutator.is_for_audit || taps == 1 || mutator.right[at].tensor()->count() == 0 ||
      std::ranges::max(call["stride"].integers()) > 1)
    return;
  const std::string what = "uses a Winograd or FFT algorithm, which is less accurate than a direct sum";
  mutator.add(at, {.id = "winograd", .what = what, .is_hint = true},
              [&at, share = taps > 9 ? 0x1p-6 : 0x1p-13](const Record& record) {
                const Tensor& y = record[at].tensor();
                const Tensor largest =
                    primitive::extreme(primitive::absolute(y), primitive::all_axes(y), true);
                return primitive::with_more_error(y, apply_binary("*", largest, share).tensor());
              });
}

void skip_call(const Expression& at, const Call& call, Mutator& mutator) {
  const Value& result = mutator.right[at];
  // Without these, the same elements come out in the same order.
  if (is_one_of(call, {"reshape", "broadcast_to", "with_layout"}) ||
      (is_one_of(call, {"cast"}) && is_float_tensor(result)))
    return;
  for (const std::string& parameter : call.builtin->parameters) {
    const Value& operand = call[parameter];
    const bool fits = result.is<Tensor>()
                          ? operand.is<Tensor>() && operand.tensor()->shape == result.tensor()->shape
                          : operand.is_number();
    // A reduction fits only where it has one term.
    if (!fits || (parameter != "x" && parameter != "a" && parameter != "b") ||
        call.arguments.contains("keepdims"))
      continue;
    const std::string what = parameter == "x"
                                 ? fmt::format("skips the {} in `{}`", call.builtin->name, at.source)
                                 : fmt::format("always takes the {} value in `{}`",
                                               parameter == "a" ? "first" : "second", at.source);
    mutator.add_to_call(at, {"step_skipped", parameter == "x" ? "" : parameter, what},
                        [parameter](const Call& changed) { return changed[parameter]; });
  }
}

}  // namespace

void mutate_call(const Expression& expression, const Call& call, Mutator& mutator) {
  const Value& result = mutator.right[expression];
  if (!result.is<Tensor>() && !result.is<double>()) return;
  const std::string& name = call.builtin->name;
  const std::string& source = expression.source;
  skip_call(expression, call, mutator);
  for (const auto& [one, other] : kConfusedFunctions) {
    if (name != one && name != other) continue;
    const Builtin* used = &builtin_named(name == one ? other : one);
    mutator.add_to_call(
        expression,
        {"function", used->name, fmt::format("uses {} instead of {} in `{}`", used->name, name, source)},
        [used](const Call& changed) { return used->run(changed); });
  }
  if (!result.is<Tensor>()) return;
  change_arguments(expression, call, mutator);
  if (!mutator.is_for_audit && is_float_tensor(result)) {
    if (is_one_of(call, {"conv", "conv_transpose", "max_pool", "avg_pool"}))
      change_window(expression, call, mutator);
    if (is_one_of(call, {"max", "min", "max_pool"})) start_from_zero(expression, call, mutator);
  }
  if (name == "erf") approximate_erf(expression, mutator);
  if (name == "conv") convolve_by_transform(expression, call, mutator);
  if (name == "where") {
    mutator.add_to_call(expression, {"swapped", "", fmt::format("swaps the two branches of `{}`", source)},
                        [](Call changed) {
                          std::swap(changed.arguments["a"], changed.arguments["b"]);
                          return changed.run();
                        });
  }
  if (name == "index_add" || name == "scatter_add") {
    mutator.add_to_call(
        expression,
        {"repeated_index", "", fmt::format("adds only the last term for a repeated index in `{}`", source)},
        [puts = &builtin_named(name == "index_add" ? "put" : "put_along_axis")](Call changed) {
          const Value x =
              std::exchange(changed.arguments["x"],
                            primitive::filled(changed.x()->shape, 0, changed.x()->dtype, changed.x()));
          return apply_binary("+", x, puts->run(changed));
        });
  }
  if (name == "arange") {
    mutator.add_to_call(expression, {"off_by_one", "", fmt::format("starts `{}` 1 too high", source)},
                        [](const Call& changed) { return apply_binary("+", changed.run(), int64_t{1}); });
  }
  if (name == "cumsum") {
    mutator.add_to_call(
        expression,
        {"off_by_one", "",
         fmt::format("computes `{}` as an exclusive scan instead of an inclusive one", source)},
        [](const Call& changed) { return apply_binary("-", changed.run(), changed["x"]); });
  }
  if (is_one_of(call, {"sum", "mean", "var", "square", "exp"}) && is_float_tensor(result)) {
    add_narrow(expression, {"narrow_step", "", fmt::format("keeps `{}`", source)}, mutator,
               [&expression](const Record& record, const FloatFormat& format) {
                 return primitive::narrowed(record[expression].tensor(), format);
               });
  }
}

}  // namespace conform::formula
