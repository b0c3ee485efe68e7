#include <numeric>

#include "references/formula/builtins.h"
#include "references/primitives/arithmetic.h"
#include "references/primitives/functions.h"
#include "references/primitives/moves.h"
#include "references/primitives/narrow.h"
#include "references/primitives/rounding.h"

namespace conform::formula {
namespace {

using primitive::Axes;

Tensor without_axes(const Call& call, const Axes& axes, const Tensor& reduced) {
  if (call["keepdims"].truth()) return reduced;
  Shape shape;
  for (size_t axis = 0; axis < reduced->rank(); ++axis) {
    if (!std::ranges::binary_search(axes, axis)) shape.push_back(reduced->shape[axis]);
  }
  return primitive::reshape(reduced, shape);
}

using Reduce = std::function<Tensor(const Tensor& x, const Axes& axes)>;
using Fold = std::function<Value(const Tuple& items)>;

// As Python's own does, it takes a tuple of numbers too, if there is a `fold`.
Builtin reduction(std::string_view name, Reduce reduce, Fold fold = nullptr) {
  return {fmt::format("{}(x, axis=None, keepdims=False)", name),
          [reduce = std::move(reduce), fold = std::move(fold)](const Call& call) -> Value {
            if (fold && call["x"].is_tuple()) return fold(call["x"].tuple());
            require<OutsideContract>(!call["axis"].is<Tensor>() && !call["axis"].is<double>(),
                                     "the second argument of {} is an axis; maximum(a, b) and minimum(a, b) "
                                     "work element by element",
                                     call.builtin->name);
            return without_axes(call, call.axes(), reduce(call.x(), call.axes()));
          }};
}

Fold folding(std::string_view symbol, int64_t start) {
  return [=](const Tuple& items) {
    return std::accumulate(items.begin(), items.end(), Value(start),
                           [&](const Value& a, const Value& b) { return apply_binary(symbol, a, b); });
  };
}

Builtin extreme(std::string_view name, bool is_largest) {
  return reduction(
      name, [=](const Tensor& x, const Axes& axes) { return primitive::extreme(x, axes, is_largest); },
      [=](const Tuple& items) {
        require(!items.empty(), "{} of an empty tuple has no value", name);
        const auto is_less = [](const Value& a, const Value& b) { return apply_binary("<", a, b).truth(); };
        return is_largest ? std::ranges::max(items, is_less) : std::ranges::min(items, is_less);
      });
}

Builtin index_of_extreme(std::string_view name, bool is_largest) {
  return {fmt::format("{}(x, axis=None, keepdims=False)", name), [=](const Call& call) {
            const Call flat = call.flattened();
            Shape kept = call.x()->shape;
            for (const size_t axis : call.axes()) kept[axis] = 1;
            return without_axes(
                call, call.axes(),
                primitive::reshape(primitive::index_of_extreme(flat.x(), flat.axis(), is_largest), kept));
          }};
}

// Counts the elements that are true for `any`, or false for `all`.
Builtin logical(std::string_view name, bool is_any) {
  return reduction(name, [=](const Tensor& x, const Axes& axes) {
    const Tensor count = primitive::sum(apply_binary(is_any ? "!=" : "==", x, false).tensor(), axes);
    return apply_binary(is_any ? ">" : "<", count, 0.5).tensor();
  });
}

Tensor mean_of(const Tensor& x, const Axes& axes) {
  return primitive::mean(x, axes, static_cast<double>(primitive::count_along(x, axes)));
}

Tensor variance(const Call& call) {
  const Tensor centred = primitive::subtract(call.x(), mean_of(call.x(), call.axes()));
  const double divisor =
      static_cast<double>(primitive::count_along(call.x(), call.axes())) - call["ddof"].real();
  return without_axes(
      call, call.axes(),
      primitive::mean(primitive::multiply(centred, centred), call.axes(), std::max(divisor, 0.0)));
}

Tensor shift_of(const Tensor& x, const Axes& axes) {
  if (primitive::count_along(x, axes) == 0) return primitive::filled({}, 0, x->dtype, x);
  return primitive::exact_shift(primitive::extreme(x, axes, true));
}

Tensor log_of_sum(const Tensor& shifted, const Axes& axes) {
  return primitive::apply_function("log", primitive::sum(primitive::apply_function("exp", shifted), axes));
}

Tensor logsumexp(const Tensor& x, const Axes& axes) {
  const Tensor shift = shift_of(x, axes);
  // A kernel that works in base 2 multiplies the largest term by log2(e), and by ln(2) at the end.
  const Tensor lost = primitive::multiply(shift, primitive::constant(4 * x->precision().u, x));
  return primitive::add(primitive::with_more_error(log_of_sum(primitive::subtract(x, shift), axes), lost),
                        shift);
}

Value log_softmax(const Call& call) {
  const Tensor shifted = primitive::subtract(call.x(), shift_of(call.x(), {call.axis()}));
  return primitive::subtract(shifted, log_of_sum(shifted, {call.axis()}));
}

Value cumsum(const Call& call) {
  if (!call["x"].is_tuple()) return primitive::cumulative_sum(call.flattened().x(), call.flattened().axis());
  Shape sums = call["x"].integers();
  std::partial_sum(sums.begin(), sums.end(), sums.begin(), checked_add);
  return sums;
}

}  // namespace

std::vector<Builtin> reducing_builtins() {
  return {
      reduction("sum", primitive::sum, folding("+", 0)),
      reduction("prod", primitive::product, folding("*", 1)),
      reduction("mean", mean_of),
      extreme("max", true),
      extreme("min", false),
      logical("any", true),
      logical("all", false),
      reduction("logsumexp", logsumexp),
      {"var(x, axis=None, ddof=0, keepdims=False)", variance},
      {"std(x, axis=None, ddof=0, keepdims=False)",
       [](const Call& call) { return primitive::apply_function("sqrt", variance(call)); }},
      index_of_extreme("argmax", true),
      index_of_extreme("argmin", false),
      {"cumsum(x, axis=None)", cumsum},
      {"cumprod(x, axis=None)",
       [](const Call& call) {
         return primitive::cumulative_product(call.flattened().x(), call.flattened().axis());
       }},
      {"softmax(x, axis=-1)", [](const Call& call) { return primitive::softmax(call.x(), call.axis()); }},
      {"log_softmax(x, axis=-1)", log_softmax},
      {"sort(x, axis=-1)", [](const Call& call) { return primitive::sorted(call.x(), call.axis()); }},
      {"argsort(x, axis=-1)",
       [](const Call& call) { return primitive::sorting_indices(call.x(), call.axis()); }},
      {"argtopk(x, k, axis=-1, sorted=True, like=None)",
       [](const Call& call) {
         return primitive::top_indices(call.x(), call.axis(), call["k"].integer(), call["sorted"].truth(),
                                       call["like"].is_none() ? nullptr : call["like"].tensor());
       }},
  };
}

}  // namespace conform::formula
