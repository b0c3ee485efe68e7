// Mistakes in a formula's reductions: which terms count, and how they are added up.
#include "references/formula/mutator.h"
#include "references/primitives/convolution.h"
#include "references/primitives/functions.h"
#include "references/primitives/moves.h"
#include "references/primitives/narrow.h"

namespace conform::formula {
namespace {

double count_of(const Call& call) {
  return static_cast<double>(primitive::count_along(call.x(), call.axes()));
}

// As the call's result, whether or not that keeps its axes.
Tensor shaped_like(const Call& call, const Value& reduced) {
  return primitive::reshape(reduced.tensor(), call.run().tensor()->shape);
}

void miscount_mean(const Expression& at, int64_t n, Mutator& mutator) {
  const auto add = [&](const std::string& form, const std::string& text, int64_t count) {
    mutator.add_to_call(at, {"count", form, fmt::format("divides by {} in `{}`", text, at.source)},
                        [factor = static_cast<double>(n) / static_cast<double>(count)](const Call& call) {
                          return apply_binary("*", call.run(), factor);
                        });
  };
  add("n-1", "n - 1 instead of n", n - 1);
  add("n+1", "n + 1 instead of n", n + 1);
  for (const auto& [form, length] : mutator.padded_lengths(n))
    add(form,
        fmt::format("the padded length {} instead of {}", length, length == n ? "n" : std::to_string(n)),
        length);
}

void drop_terms(const Expression& at, const Call& call, Mutator& mutator) {
  const size_t axis = call.axes().back();
  const int64_t length = call.x()->shape[axis];
  const auto add = [&](bool keeps_divisor) {
    mutator.add_partial_sums(at, length, [=, &at](const Record& record, int64_t first, int64_t count) {
      Call changed = *record.call_at(at);
      changed.arguments["x"] = primitive::slice(changed.x(), axis, first, count);
      // The mean of a term or two is any other mistake that picks an element.
      require(keeps_divisor || count > 2 || !is_one_of(changed, {"mean"}), "too few terms are left");
      if (!keeps_divisor) return changed.run();
      const double terms = count_of(*record.call_at(at));
      if (is_one_of(changed, {"mean"}))
        return apply_binary("*", changed.run(), static_cast<double>(count) / static_cast<double>(length));
      const Value centred =
          apply_binary("-", changed["x"], primitive::mean(changed.x(), changed.axes(), terms));
      return Value(shaped_like(changed, primitive::mean(apply_binary("*", centred, centred).tensor(),
                                                        changed.axes(), terms - changed["ddof"].real())));
    });
  };
  // A kernel's mean or variance may divide by the whole length, or by what it has summed.
  const bool divides = is_one_of(call, {"mean"}) || (is_one_of(call, {"var"}) && !mutator.is_for_audit);
  add(divides);
  if (divides && !mutator.is_for_audit) add(false);
}

// The `m` of a square of `x - m`.
const Expression* centre_of(const Expression& terms, const Record& record) {
  if (!record.has(terms)) return nullptr;
  const Expression& square = record.origin_of(terms);
  const Call* call = record.call_at(square);
  const Expression* base = call != nullptr && is_one_of(*call, {"square"}) ? &operand_of(square) : nullptr;
  if ((is_binary(square, "*") && square.parts[0].source == square.parts[1].source) ||
      (is_binary(square, "**") && square.parts[1].source == "2"))
    base = square.parts.data();
  if (base == nullptr || !record.has(*base) || !is_binary(record.origin_of(*base), "-")) return nullptr;
  return &record.origin_of(*base).parts[1];
}

Value run_padded(Call call, int64_t length, double fill) {
  const size_t axis = call.axes()[0];
  const int64_t n = call.x()->shape[axis];
  call.arguments["x"] = primitive::pad(call.x(), axis, 0, length - n, Value(fill).tensor_beside(call.x()));
  if (call.arguments.contains("keepdims")) return call.run();
  return primitive::slice(call.run().tensor(), axis, 0, n);
}

// Padding with -inf is neutral in a softmax, unless a cap such as `c * tanh(x / c)` follows it.
void cap_padding(const Expression& at, const Call& call, Mutator& mutator) {
  const int64_t n = call.x()->shape[call.axis()];
  for (const auto& [cap, whole] : mutator.expressions) {
    const Call* squash = is_binary(*cap, "*") ? mutator.right.call_at(cap->parts[1]) : nullptr;
    if (squash == nullptr || !is_one_of(*squash, {"tanh"}) || !mutator.right[cap->parts[0]].is_number())
      continue;
    for (const auto& [form, length] : mutator.padded_lengths(n)) {
      const std::string what =
          fmt::format("pads {} elements to {} with -inf before `{}`, so the padding counts in `{}`", n,
                      length, cap->source, at.source);
      mutator.add_to_call(at, {"padding", "", what},
                          [length, fill = -mutator.right[cap->parts[0]].real()](const Call& changed) {
                            return run_padded(changed, length, fill);
                          });
    }
  }
}

// A masked load gives zeros past the end of a row, which are not neutral in a variance, a maximum or a
// softmax.
void count_padding(const Expression& at, const Call& call, Mutator& mutator) {
  const bool is_variance = is_one_of(call, {"var"});
  const Expression* centre =
      is_one_of(call, {"sum", "mean"}) ? centre_of(operand_of(at), mutator.right) : nullptr;
  // As a cause, padding in a maximum is one with starting from zero.
  const bool pads = is_one_of(call, {"logsumexp", "softmax", "log_softmax"}) ||
                    (mutator.is_for_audit && is_one_of(call, {"max", "min"}));
  if (call.axes().size() > 1 || (!is_variance && centre == nullptr && !pads)) return;
  const size_t axis = call.axes()[0];
  const int64_t n = call.x()->shape[axis];
  for (const auto& [form, length] : mutator.padded_lengths(n)) {
    const std::string what = fmt::format("pads {} elements to {} with zeros, and counts the padding in `{}`",
                                         n, length, at.source);
    mutator.add(at, {"padding", "", what}, [=, &at, zeros = length - n](const Record& record) -> Value {
      const Call& changed = *record.call_at(at);
      if (pads) return run_padded(changed, n + zeros, 0);
      const Value mean =
          is_variance ? primitive::mean(changed.x(), {axis}, count_of(changed)) : record[*centre];
      const double divisor =
          is_one_of(changed, {"sum"}) ? 1 : count_of(changed) - (is_variance ? changed["ddof"].real() : 0);
      const Value extra =
          apply_binary("*", apply_binary("*", mean, mean), static_cast<double>(zeros) / divisor);
      return apply_binary("+", record[at], shaped_like(changed, extra));
    });
  }
}

// The two ways in which a variance is lost on values that are large, or far from zero.
void lose_variance(const Expression& at, const Call& call, Mutator& mutator) {
  const Expression* centre = is_one_of(call, {"mean"}) ? centre_of(operand_of(at), mutator.right) : nullptr;
  if (mutator.is_for_audit || (centre == nullptr && !is_one_of(call, {"var"}))) return;
  if (centre == nullptr) {
    mutator.add(at,
                {"narrow_sum", "",
                 fmt::format("sums the squares for `{}` in f16, where they overflow", at.source), true},
                [&at](const Record& record) {
                  const double terms = count_of(*record.call_at(at));
                  return apply_binary(
                      "/", primitive::narrowed(apply_binary("*", record[at], terms).tensor(), kF16), terms);
                });
  }
  for (const FloatFormat* format : {&kF32, &format_of(call.x()->narrowest)}) {
    const std::string what =
        fmt::format("computes `{}` as E[x^2] - E[x]^2 in {}, which cancels when the mean is large", at.source,
                    format->name);
    mutator.add(at, {.id = "one_pass", .what = what, .is_rare = format == &kF32, .is_hint = true},
                [&at, centre, format](const Record& record) {
                  const Call& own = *record.call_at(at);
                  const Value mean = centre != nullptr ? record[*centre]
                                                       : primitive::mean(own.x(), own.axes(), count_of(own));
                  const double share =
                      format->unit_roundoff() * (16 + (format == &kF32 ? std::sqrt(count_of(own)) : 0));
                  const Value lost = apply_binary("*", apply_binary("*", mean, mean), share);
                  return primitive::with_more_error(record[at].tensor(), shaped_like(own, lost));
                });
  }
}

}  // namespace

void mutate_reduction(const Expression& expression, const Call& call, Mutator& mutator) {
  const bool reduces = is_one_of(call, {"sum", "mean", "max", "min", "var", "std", "prod", "logsumexp"});
  if ((!reduces && !is_one_of(call, {"softmax", "log_softmax"})) || !call["x"].is<Tensor>() ||
      call.axes().empty() || call.x()->count() == 0)
    return;
  const std::string& source = expression.source;
  if (is_one_of(call, {"mean"}))
    miscount_mean(expression, primitive::count_along(call.x(), call.axes()), mutator);
  // A count of true elements is a formula's way to search, where a kernel has no such sum.
  if (reduces && (mutator.is_for_audit || call.x()->dtype != DType::boolean))
    drop_terms(expression, call, mutator);
  if (!is_float(call.x()->dtype)) return;
  count_padding(expression, call, mutator);
  if (!mutator.is_for_audit && is_one_of(call, {"softmax"})) cap_padding(expression, call, mutator);
  lose_variance(expression, call, mutator);
  if (is_one_of(call, {"var"})) {
    mutator.add_to_call(
        expression, {"term_dropped", "", fmt::format("does not subtract the mean in `{}`", source)},
        [](const Call& changed) {
          const Tensor squares = apply_binary("*", changed["x"], changed["x"]).tensor();
          return shaped_like(
              changed, primitive::mean(squares, changed.axes(), count_of(changed) - changed["ddof"].real()));
        });
  }
  if (is_one_of(call, {"softmax"})) {
    mutator.add_to_call(
        expression,
        {"no_shift", "", fmt::format("overflows in `{}` because it does not subtract the maximum", source),
         true},
        [](const Call& changed) {
          const Tensor powers = primitive::narrowed(primitive::apply_function("exp", changed.x()), kF32);
          return apply_binary("/", powers, primitive::sum(powers, changed.axes()));
        });
  }
  if (is_one_of(call, {"sum", "mean"})) {
    add_narrow(expression, {"narrow_sum", "", fmt::format("accumulates `{}`", source)}, mutator,
               [&expression](const Record& record, const FloatFormat& format) -> Value {
                 const Call& changed = *record.call_at(expression);
                 const Tensor total =
                     shaped_like(changed, primitive::narrow_sum(changed.x(), changed.axes(), format));
                 return is_one_of(changed, {"sum"}) ? total : apply_binary("/", total, count_of(changed));
               });
  }
}

}  // namespace conform::formula
