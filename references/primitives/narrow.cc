#include "references/primitives/narrow.h"

#include "references/primitives/lines.h"

namespace conform::primitive {
namespace {

// Rounding never decreases, so the ends of an interval give the ends of its image.
Bounded between(double value, double low, double high) {
  if (std::isnan(value) || low == high) return {value};
  const double error = std::max(value - low, high - value);
  return std::isfinite(error) ? Bounded{value, error, error} : unbounded(value);
}

}  // namespace

Tensor narrowed(const Tensor& x, const FloatFormat& format) {
  Step step = broadcasting_step({x}, x->dtype);
  step.is_not_negative = x->is_not_negative;
  step.is_exact = false;
  return elementwise<1>(std::move(step), [&format](const Bounded& a) {
    return between(format.round(a.value), format.round(a.value - a.error), format.round(a.value + a.error));
  });
}

Tensor with_more_error(const Tensor& x, const Tensor& by) {
  Step step = broadcasting_step({x, by}, x->dtype);
  step.rounding = x->rounding;
  step.is_exact = false;
  return elementwise<2>(std::move(step), [](const Bounded& a, const Bounded& more) {
    return bounded(a.value, a.error + std::abs(more.value), a.typical + std::abs(more.value));
  });
}

Tensor narrow_sum(const Tensor& x, const Axes& axes, const FloatFormat& format) {
  Step step = line_step(x, axes, 1, x->dtype);
  step.is_not_negative = x->is_not_negative;
  step.is_exact = false;
  return along_lines(std::move(step), axes, [&format](std::span<Bounded> line, std::span<Bounded> out) {
    const auto total = [&](double side) {
      double sum = 0;
      for (const Bounded& term : line)
        sum = format.round(sum + format.round(term.value + (side == 0 ? 0 : side * term.error)));
      return sum;
    };
    out[0] = between(total(0), total(-1), total(1));
  });
}

}  // namespace conform::primitive
